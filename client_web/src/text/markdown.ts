/**
 * A bot's Markdown as safe HTML. The parser emits no raw HTML, no image and no link outside
 * `SAFE_LINK`; DOMPurify then enforces the same, in case the parser is ever wrong.
 */

import DOMPurify from "dompurify";
import MarkdownIt, { type Token } from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import { SOURCE_LINE } from "../protocol/answers";

const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const TAGS =
  "a blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre s strong table tbody td th thead tr ul";

// Without the plugin, CommonMark leaves the stars in text such as **注意：**请先登录.
const parser = new MarkdownIt({ html: false, breaks: true, linkify: true }).use(cjkFriendly);
// Every link is parsed so that an unsafe one shows as its label, not as Markdown source.
parser.validateLink = () => true;
// Guessing would make links of file names such as README.md.
parser.linkify.set({ fuzzyLink: false });

const { escapeHtml } = parser.utils;
const { rules } = parser.renderer;

function openLink(address: string): string {
  if (!SAFE_LINK.test(address)) return "<a>";
  return `<a href="${escapeHtml(address)}" target="_blank" rel="noopener noreferrer">`;
}

function attribute(token: Token | undefined, name: string): string {
  return String(token?.attrGet(name) ?? "");
}

function flatten(tokens: Token[]): string {
  return tokens
    .map((token) => {
      if (token.children) return flatten(token.children);
      return token.block || token.type.endsWith("break") ? `${token.content} ` : token.content;
    })
    .join("");
}

function lastLinkBefore(tokens: Token[], index: number): Token | undefined {
  while (index-- && !tokens[index]?.type.startsWith("link_"));
  return tokens[index];
}

rules.link_open = (tokens, index) => openLink(attribute(tokens[index], "href"));

rules.image = (tokens, index) => {
  const address = attribute(tokens[index], "src");
  const label = flatten(tokens[index]?.children ?? []) || (SAFE_LINK.test(address) ? address : "");
  const enclosing = lastLinkBefore(tokens, index);
  if (enclosing?.type === "link_open") return escapeHtml(label);
  return `${openLink(address)}${escapeHtml(label)}</a>`;
};

// The parser aligns cells with a style attribute, which the page's security policy forbids.
rules.th_open = rules.td_open = (tokens, index) => {
  const side = /center|right/.exec(attribute(tokens[index], "style"))?.[0] ?? "left";
  return `<${tokens[index]?.tag ?? "td"} class="align-${side}">`;
};

// A fence's language would become a class name of the author's choosing.
rules.fence = (tokens, index) =>
  `<pre><code>${escapeHtml(tokens[index]?.content ?? "")}</code></pre>`;

DOMPurify.setConfig({
  ALLOWED_TAGS: TAGS.split(" "),
  ALLOWED_ATTR: ["class", "href", "rel", "start", "target"],
  ALLOWED_URI_REGEXP: SAFE_LINK,
  ADD_URI_SAFE_ATTR: ["rel", "start", "target"],
  ALLOW_DATA_ATTR: false,
});

/** The HTML of each outermost block, which is one element. */
function blocksOf(source: string): string[] {
  const tokens = parser.parse(source, {});
  const [opening, text] = tokens.slice(-3);
  if (opening?.type === "paragraph_open" && SOURCE_LINE.test(text?.content ?? "")) {
    opening.attrSet("class", "source");
  }
  let start = 0;
  return tokens.flatMap(({ level, nesting }, index) => {
    if (level > 0 || nesting > 0) return [];
    const block = tokens.slice(start, (start = index + 1));
    return parser.renderer.render(block, parser.options, {});
  });
}

/** Gives a function that draws into `root`. Leading blocks that are unchanged keep their nodes. */
export function markdownIn(root: Element): (source: string) => void {
  let drawn: string[] = [];
  return (source) => {
    const blocks = blocksOf(source);
    let kept = 0;
    while (kept < blocks.length && blocks[kept] === drawn[kept]) kept++;
    const firstChanged = root.children[kept];
    while (firstChanged?.parentNode) root.lastChild?.remove();
    root.insertAdjacentHTML("beforeend", DOMPurify.sanitize(blocks.slice(kept).join("")));
    drawn = blocks;
  };
}

/** An unfinished answer may end inside bold text, whose stars would show. */
export function closeBold(source: string): string {
  const text = source.trimEnd();
  const parts = text.slice(text.lastIndexOf("\n") + 1).split("**");
  const [before = "", bold = ""] = parts.slice(-2);
  const inCode = text.split("```").length % 2 === 0 || before.split("`").length % 2 === 0;
  // Nor is 2**8 bold.
  if (parts.length % 2 || inCode || /\w$/.test(before) || /^\s/.test(bold)) return source;
  return bold ? `${text.replace(/\*$/, "")}**` : text.slice(0, -2);
}

/** The words without their markup, for a one-line preview. */
export function stripMarkdown(source: string): string {
  return flatten(parser.parse(source, {})).replace(/\s+/g, " ").trim();
}
