// How one message looks.

// Two buttons send words that the bot knows, whatever the shop calls them.
const COMMANDS = SETTINGS.commands;
const shown = (text) => WORDS[Object.keys(COMMANDS).find((name) => COMMANDS[name] === text)] ?? text;

function messageNode(message, conversation) {
  const { role, text, kind, sources, pictures = [], created_at } = message;
  const body = role === "bot" ? markdown(text) : el("div.text.plain", {}, shown(text));
  body.dir = "auto";
  const cited = kind === "answer" ? sources : [];
  const cards = new Map(cited.filter(({ card }) => card).map((source) => [source.title, source]));
  const quotes = cited.filter(({ card }) => !card).map(sourceNode);
  const byline = [WORDS[role], created_at && when(new Date(created_at * 1000))].filter(Boolean).join(" · ");
  const footer = [el("span", { "aria-hidden": true }, byline), kind === "answer" && thumbsNode(message, conversation)];
  return el(
    `div.message.${role}`,
    {},
    el("span.unseen", {}, `${WORDS[role]}: `),
    ...pictures.map((id) => pictureNode(conversation.picture(id))),
    text && el("div.bubble", {}, body, quotes.length && el("div.sources", {}, ...quotes)),
    cards.size && el("div.cards", {}, ...[...cards.values()].map(cardNode)),
    role !== "customer" && el("div.byline.footer", {}, ...footer),
  );
}

function when(date) {
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { hour: "numeric", minute: "2-digit", ...(!today && { day: "numeric", month: "short" }) });
}

function sourceNode({ title, document, page, quote, url }) {
  const place = [title && document, page && `${WORDS.page} ${page}`].filter(Boolean).join(" · ");
  const name = el("span.source", {}, el("b", {}, title || document), " ", el("small", {}, place));
  return el(
    "details",
    { ontoggle: ({ target }) => target.open && target.scrollIntoView({ block: "nearest" }) },
    el("summary", {}, icon("document"), el("span.unseen", {}, `${WORDS.source}: `), name, icon("down")),
    el("blockquote.plain", { dir: "auto" }, quote),
    url && link(atPassage(url, page, quote), WORDS.openSource),
  );
}

// A text fragment cannot cross from one block to the next, so each line of the quote gets its own.
function atPassage(url, page, quote) {
  if (page) return `${url.split("#")[0]}#page=${page}`;
  const fragments = (quote.match(/\S.*/g) ?? []).slice(0, 8).map((line) => {
    const words = line.trim().replace(/^(-|\d+[.)]) /, "").split(/\s+/);
    const ends = words.length > 12 ? [words.slice(0, 6), words.slice(-6)] : [words];
    return `text=${ends.map((end) => encodeURIComponent(end.join(" ")).replaceAll("-", "%2D"))}`;
  });
  return `${url}${url.includes("#") ? "" : "#"}:~:${fragments.join("&")}`;
}

function cardNode({ title, url, card: { price, stock, summary } }) {
  return el(
    "div.card",
    { dir: "auto" },
    el("b", {}, title),
    summary && el("small", {}, summary),
    el("p", {}, el("b", {}, price), " ", el("small", {}, stock)),
    url && link(url, WORDS.openProduct, el("span.unseen", {}, `: ${title}`)),
  );
}

function thumbsNode(message, conversation) {
  const press = (chosen) => buttons.forEach((button) => button.setAttribute("aria-pressed", button.value === chosen));
  const buttons = Object.entries({ up: WORDS.helpful, down: WORDS.unhelpful }).map(([value, label]) => {
    const onclick = async () => {
      const thumb = message.thumb === value ? null : value;
      press(thumb);
      await conversation.tell(`/messages/${message.seq}/thumb`, { thumb }).then(() => (message.thumb = thumb), console.warn);
      press(message.thumb);
    };
    return Object.assign(iconButton(`button.thumb.${value}`, "thumb", label, onclick), { value });
  });
  press(message.thumb);
  return el("span.thumbs", {}, ...buttons);
}

// A canvas, as an <img> can send no token, and the page's Content-Security-Policy may forbid blob: addresses.
function pictureNode(blob) {
  const canvas = el("canvas", { role: "img", "aria-label": WORDS.picture, width: 440, height: 330 });
  const draw = (bitmap) => {
    const scale = Math.min(canvas.width / bitmap.width, canvas.height / bitmap.height);
    canvas.width = Math.ceil(bitmap.width * scale);
    canvas.height = Math.ceil(bitmap.height * scale);
    canvas.style.width = `${canvas.width / 2}px`;
    Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  };
  blob.then(createImageBitmap).then(draw, console.warn);
  return canvas;
}

function draftNode({ text, file, problem, failed }, retry, edit) {
  const node = messageNode({ role: "customer", text: text ?? file.name });
  const action = (label, onclick) => el("button", { onclick }, label);
  if (failed) {
    node.classList.add("failed");
    node.append(
      el("div.byline", { role: "alert" }, `${WORDS.notSent} ${problem}`),
      el("div.byline", {}, action(WORDS.retry, retry), action(file ? WORDS.remove : WORDS.edit, edit)),
    );
  } else if (problem) {
    node.append(el("div.byline", { role: "status" }, `${problem} ${WORDS.retrying}`));
  }
  return node;
}
