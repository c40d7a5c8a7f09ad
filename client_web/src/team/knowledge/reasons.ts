/** The server gives its reasons in English. These are the ones that people really meet. */

import type { HttpError } from "../../protocol/http";
import { language } from "../../stores/preferences";

const CHINESE: [RegExp, string][] = [
  [/^it is over (?:the limit of )?([\d.]+ MB)/, "超过了 $1 的大小上限"],
  [/^it is over the limit of ([\d,]+) pages.*/, "超过了 $1 页的上限，请拆分后再导入"],
  [/^it is empty/, "文件是空的"],
  [/^it is protected by a password.*/, "文件已加密，请另存一份不带密码的副本"],
  [/^it is damaged, or not a PDF/, "文件已损坏，或者不是 PDF"],
  [/^it is damaged, or not an Excel.*/, "文件已损坏，或者不是 Excel 工作簿，请重新另存为 .xlsx"],
  [/^it is damaged, or not what its name says/, "文件已损坏，或内容与扩展名不符"],
  [/^it is in Word's old format.*/, "这是旧版 Word 格式，请另存为 .docx"],
  [/^it is scanned.*/, "这是扫描件，或其中的文字无法复制，请先做文字识别（OCR）"],
  [/^it needs too much memory.*/, "文件过于复杂，请拆分后再导入"],
  [/^only these kinds of file can be read: /, "只能读取这些类型的文件："],
  [/^it holds no text( that can be used)?/, "其中没有可用的文字"],
  [/it has only pictures.*/, "其中只有图片，请先做文字识别（OCR）"],
  [/^none of its files could be read/, "所有文件都无法读取"],
  [/hidden sheets were left out: /, "已略过隐藏的工作表："],
  [/these pages are scanned or mostly pictures[^:]*: /, "这些页是扫描件或以图片为主，未读取："],
  [/these (columns|keys) are not part of an FAQ entry[^:]*: /, "这些列不属于问答，已略过："],
  [/these rows lack a question or an answer: /, "这些行缺少问题或答案："],
  [/^line (\d+) is not valid JSON: /, "第 $1 行不是有效的 JSON："],
  [/^row (\d+) has a quotation mark.*/, "第 $1 行的引号没有成对"],
  [/^Two files are named (.*), and one would.*/, "有两个文件都叫 $1，其中一个会覆盖另一个。"],
  [/^\d+ imports of this kind are waiting.*/, "等待中的导入太多，请稍后再试。"],
  [/^The site cannot be read: /, "无法读取该网站："],
  [/it is at a private address.*/, "这是内网地址，需要先在 FEIDA_CRAWL_PRIVATE_NETWORKS 中允许"],
  [/^Give an http.*/, "请输入以 http:// 或 https:// 开头的网址。"],
  [
    /^The address has an @.*/,
    "网址中 @ 的位置不明确。请把用户名和密码填在“更多选项”里，其他的 @ 写成 %40。",
  ],
  [/the site answered HTTP (\d+)/, "网站返回了 HTTP $1"],
  [/its host name was not found/, "找不到该域名"],
  [/could not connect/, "无法连接"],
  [/its TLS certificate is not trusted.*/, "网站的 TLS 证书不可信，或握手失败"],
  [/it did not arrive within ([\d.]+) s/, "$1 秒内没有响应"],
  [/^robots.txt forbids it/, "robots.txt 不允许抓取"],
  [/^it needs JavaScript.*/, "页面要运行 JavaScript 才有内容，请用浏览器保存后上传文件"],
  [/^it is marked noindex/, "页面标记了 noindex"],
  [/^it is a copy of (.*)/, "与 $1 内容相同"],
  [/^it redirects out of the site.*/, "页面跳转到了站外"],
  [/^it redirects without end/, "页面不停地跳转"],
  [/^it has moved/, "页面已迁移"],
  [/^it was removed; add the site again.*/, "此页已被删除，重新添加网站即可恢复"],
  [/^the site no longer links to it/, "网站上已没有指向它的链接"],
  [/^no page of it could be read/, "没有任何页面可以读取"],
  [/^some pages failed/, "部分页面读取失败"],
  [/^a page could not be read/, "有页面无法读取"],
  [/^a sitemap could not be read/, "站点地图无法读取"],
  [/^the site has more pages than the limit of ([\d,]+)/, "网站页数超过了 $1 页的上限"],
  [/^the site goes deeper than the limit of (\d+)/, "网站层级超过了 $1 层的上限"],
  [/^the crawl reached its limit of ([\d.]+) minutes/, "抓取达到了 $1 分钟的时间上限"],
  [/, so pages may be missing/, "，可能有遗漏的页面"],
  [
    /^all its pages vanished at once.*/,
    "所有页面同时消失，像是网站故障，因此暂时保留。如确已下线，请删除该网站后重新添加",
  ],
  [/^The \w+ must have 1 to ([\d,]+) characters\./, "内容不能为空，且最多 $1 个字。"],
  [/^Give up to (\d+) similar questions\./, "相似问法最多 $1 个。"],
  [/^It has changed since you saw it.*/, "这条内容刚被修改过，请重新查看。"],
  [/^The file cannot be read: /, "无法读取："],
  [/it has several columns.*/, "表格有多列，请把敏感词所在列的表头写成“敏感词”"],
  [/it holds no words\.?/, "其中没有词语"],
  [/it is over the limit of (\d+ MB)\./, "超过了 $1 的大小上限"],
  [/it holds more than ([\d,]+) words\./, "其中的词超过了 $1 个的上限"],
  [/^the words are under (.*), in row (\d+)/, "取的是第 $2 行“$1”下面的词"],
  [/^That makes ([\d,]+) sensitive words.* ([\d,]+)\./, "添加后将有 $1 个敏感词，上限是 $2 个。"],
  [
    /^A sensitive word has at most (\d+) characters, and (.*) has.*/,
    "敏感词最多 $1 个字，$2 太长了。",
  ],
];

export function reasonText(reason: string): string {
  if (language.value === "en") return reason.replace(/^(?!robots\.)\w/, (c) => c.toUpperCase());
  return CHINESE.reduce((text, [english, chinese]) => text.replace(english, chinese), reason);
}

/** For `useTask` and `FormDialog`. */
export function explain({ message }: HttpError): string | undefined {
  const text = reasonText(message);
  return text === message ? undefined : text;
}
