import { inBothLanguages } from "../text/words";

export const widgetWords = inBothLanguages(
  {
    title: "Chat",
    close: "Close the chat",
    mode: { model: "AI assistant", knowledge: "Automated assistant" },
    problem: {
      unavailable: "This chat is not available right now.",
      signedOut: "You have been signed out. Reload the page to carry on.",
      unreachable: "The chat could not start. Check your connection and try again.",
      tooManyGuests: "The chat is very busy. Try again in a few minutes.",
    },
  },
  {
    title: "在线客服",
    close: "关闭对话",
    mode: { model: "AI 智能客服", knowledge: "自助客服" },
    problem: {
      unavailable: "在线客服暂不可用。",
      signedOut: "登录已失效，请刷新页面后继续。",
      unreachable: "对话无法开始，请检查网络后重试。",
      tooManyGuests: "当前访客较多，请过几分钟再试。",
    },
  },
);
