import { inBothLanguages } from "../../../text/words";
import { counted, figure } from "../../figures";

export const learningWords = inBothLanguages(
  {
    lead: "The bot learns from customers’ thumbs and picks. Each new set of weights is tested first, and goes live only if it does no worse.",
    none: "Nothing learned yet",
    noneHint: "Once customers have voted on answers, a new set appears here within ten minutes.",
    kinds: { votes: "From votes", graph: "For the graph" },
    set: (version: number) => `Set ${version}`,
    size: {
      votes: (size: number) => counted(size, "voted question"),
      graph: (size: number) => counted(size, "edge"),
    },
    live: "Live",
    refused: "Refused",
    earlier: "Earlier",
    refusals: {
      heldBack: "It never went live, because it did worse on the held-back votes.",
      own: "It never went live, because it did worse on your own questions.",
    },
    restores: (version: number): string =>
      version ? `A rollback to set ${version}.` : "A reset to no weights.",
    heldBack: "Votes that it did not learn from",
    heldBackResult: {
      better: (cases: number) => `Predicted better than before (${counted(cases, "vote")})`,
      same: (cases: number) => `Predicted as well as before (${counted(cases, "vote")})`,
      worse: (cases: number) => `Predicted less well than before (${counted(cases, "vote")})`,
    },
    heldBackFigures: (now: string, before: string, without: string) =>
      `Score ${now}; before ${before}; with no weights ${without}. Nearer 0 is better.`,
    own: "Your own questions",
    ownResult: (found: number, cases: number) =>
      `${figure(found)} of ${figure(cases)} find the right entry`,
    ownFigures: (before: number, without: number) =>
      `Before ${figure(before)}; with no weights ${figure(without)}.`,
    noCases: "There were none to test with",
    rollBack: "Roll back to this",
    rollBackTitle: (version: number) => `Roll back to set ${version}?`,
    rollBackVerb: "Roll back",
    reset: "Reset to no weights",
    resetTitle: "Reset to no weights?",
    warning:
      "It is in force at once. The bot goes on learning from new votes, but not from those it has now forgotten. You can roll this back too.",
    done: "Rolled back",
  },
  {
    lead: "机器人会从客户的点赞、点踩和选择中学习。每组新权重都先经过测试，效果不变差才会上线。",
    none: "还没有学习记录",
    noneHint: "客户对回答做出评价后，十分钟内这里就会出现新的一组权重。",
    kinds: { votes: "来自评价", graph: "用于图谱" },
    set: (version) => `第 ${version} 组`,
    size: {
      votes: (size) => `${figure(size)} 个被评价的问题`,
      graph: (size) => `${figure(size)} 条边`,
    },
    live: "生效中",
    refused: "未通过",
    earlier: "历史版本",
    refusals: {
      heldBack: "它在留作测试的评价上表现变差，因此没有上线。",
      own: "它在您自己的问题上表现变差，因此没有上线。",
    },
    restores: (version) => (version ? `回滚到第 ${version} 组。` : "重置为不使用权重。"),
    heldBack: "未参与学习的评价",
    heldBackResult: {
      better: (cases) => `对 ${figure(cases)} 条评价的预测比上一组更准`,
      same: (cases) => `对 ${figure(cases)} 条评价的预测与上一组相当`,
      worse: (cases) => `对 ${figure(cases)} 条评价的预测不如上一组`,
    },
    heldBackFigures: (now, before, without) =>
      `得分 ${now}，上一组 ${before}，不用权重 ${without}。越接近 0 越好。`,
    own: "您自己的问题",
    ownResult: (found, cases) => `${figure(cases)} 个中有 ${figure(found)} 个找对了条目`,
    ownFigures: (before, without) =>
      `上一组 ${figure(before)} 个，不用权重 ${figure(without)} 个。`,
    noCases: "没有可用于测试的数据",
    rollBack: "回滚到这一组",
    rollBackTitle: (version) => `回滚到第 ${version} 组？`,
    rollBackVerb: "回滚",
    reset: "重置权重",
    resetTitle: "重置为不使用权重？",
    warning: "立即生效。机器人会继续学习新的评价，但不会重学这次放弃的评价。此操作之后也可以回滚。",
    done: "已回滚",
  },
);
