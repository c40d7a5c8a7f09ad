import { inBothLanguages } from "../../text/words";

/** Apart from the screens' words, which load with their screens. */
export const titles = inBothLanguages(
  { overview: "Overview", turns: "Question log", trace: "Trace", unanswered: "Unanswered" },
  { overview: "概览", turns: "提问记录", trace: "作答过程", unanswered: "未解答问题" },
);
