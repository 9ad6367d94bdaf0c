// The bot's Markdown: paragraphs, lists, bold and links, with backslash escapes.

const ESCAPE = /\\([!-/:-@[-`{-~])/g;
const BOLD = /\*\*((?:\\.|[^\\])+?)\*\*/;
const LINK = /\[((?:\\.|[^\\[\]])+)\]\(((?:\\.|[^\\\s()]|\([^\s()]*\))*)\)/;
const INLINE = new RegExp([ESCAPE, BOLD, LINK].map((pattern) => pattern.source).join("|"), "g");
const LINE = /^( *)(?:(-|\d{1,9}[.)]) +)?(.*)$/s;

function inline(text) {
  const nodes = [];
  let at = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, escaped, bold, words, url] = match;
    nodes.push(text.slice(at, match.index));
    if (escaped) nodes.push(escaped);
    else if (bold) nodes.push(el("strong", {}, ...inline(bold)));
    else nodes.push(link(url.replace(ESCAPE, "$1"), ...inline(words)));
    at = match.index + whole.length;
  }
  return [...nodes, text.slice(at)];
}

function markdown(text) {
  const root = el("div.text");
  const items = []; // The open list item at each depth.
  let paragraph = null;
  for (const line of text.split(/\r?\n/)) {
    const [, indent, marker, words] = line.match(LINE);
    if (!marker && !words.trim()) {
      paragraph = null;
    } else if (!marker && paragraph) {
      paragraph.append(el("br"), ...inline(words));
    } else {
      const depth = (marker ? Math.floor : Math.ceil)(indent.length / 4);
      items.splice(depth);
      if (marker) items.push(addItem(items.at(-1) ?? root, marker));
      paragraph = el("p", {}, ...inline(words));
      (items.at(-1) ?? root).append(paragraph);
    }
  }
  return root;
}

function addItem(parent, marker) {
  const tag = marker === "-" ? "ul" : "ol";
  if (parent.lastChild?.localName !== tag) parent.append(el(tag));
  return parent.lastChild.appendChild(el("li", tag === "ol" ? { value: parseInt(marker, 10) } : {}));
}
