// The <deskhand-chat> element: a launcher and a panel. A page may call open(), close(), ask(text) and identify(token).

const TAG = "deskhand-chat";
const SCRIPT = document.currentScript;
const API = new URL("api/v1/conversations", SCRIPT.src).href;
const PHONE = matchMedia("(max-width: 480px), (max-height: 480px)");
const SUBTITLES = { waiting: WORDS.withQueue, agent: WORDS.withAgent };
const STATUS = { waiting: WORDS.waiting, agent: WORDS.talking, resolved: WORDS.ended };

class Chat extends HTMLElement {
  #options = { ...SETTINGS, suggestions: null, ...SCRIPT.dataset };
  #conversation;
  #ui = {};
  #drawn = {};
  #connected;

  constructor() {
    super();
    // Unlike a <style> element, a constructed sheet passes a strict Content-Security-Policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
    const root = el("div.root", { lang: "en" }, this.#launcher(), this.#panel());
    if (CSS.supports("color", this.#options.color)) root.style.setProperty("--accent", this.#options.color);
    // From outside, typing here looks like typing on the page, and would set off its shortcuts.
    for (const type of ["keydown", "keypress", "keyup"]) root.addEventListener(type, (event) => event.stopPropagation());
    root.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) this.close();
    });
    this.shadowRoot.append(root);
  }

  connectedCallback() {
    const { signal } = (this.#connected = new AbortController());
    const { userToken } = this.#options;
    this.#begin(userToken);
    if (userToken === "") this.identify(null);
    PHONE.addEventListener("change", () => this.#ui.panel.open && this.#show(), { signal });
    // A phone's keyboard covers the page instead of shrinking it.
    const fit = () => {
      this.#ui.panel.style.setProperty("--height", `${visualViewport.height * visualViewport.scale}px`);
      this.#ui.panel.style.setProperty("--top", `${visualViewport.scale > 1 ? 0 : visualViewport.offsetTop}px`);
    };
    for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, fit, { signal });
    fit();
  }

  disconnectedCallback() {
    this.#connected.abort();
    this.#conversation.stop();
  }

  // Says who is signed in now: a token from the site's server, or null for nobody.
  identify(userToken) {
    const { user, saved } = this.#conversation;
    if (!userToken && saved.get()?.user) saved.set(null);
    if (subjectOf(userToken) === user) this.#conversation.userToken = this.#options.userToken = userToken || null;
    else this.#begin(userToken);
  }

  #begin(userToken) {
    this.#conversation?.stop();
    this.#options.userToken = userToken || null;
    this.#conversation = new Conversation(API, this.#options.userToken, () => this.#render());
    this.#drawn = {};
    this.#ui.input.value = this.#ui.problem.textContent = "";
    this.#conversation.start(() => this.#begin(null));
  }

  open() {
    if (!this.#ui.panel.open) this.#show();
  }

  close() {
    this.#ui.panel.close();
    this.#render();
    this.#ui.launcher.focus();
  }

  ask(text) {
    this.#send({ text });
  }

  #send(content) {
    this.open();
    this.#ui.problem.textContent = "";
    this.#conversation.send(content);
    this.#ui.scroller.scrollTop = this.#ui.scroller.scrollHeight;
  }

  #show() {
    const { panel, scroller } = this.#ui;
    panel.close();
    if (PHONE.matches) panel.showModal();
    else panel.show();
    this.#render();
    scroller.scrollTop = scroller.scrollHeight;
    this.#focus();
  }

  #act = async (path, body) => {
    const { problem, scroller } = this.#ui;
    problem.textContent = "";
    try {
      await this.#conversation.tell(path, body);
    } catch (error) {
      problem.textContent = explained(error);
    }
    scroller.scrollTop = scroller.scrollHeight;
  };

  // On a touch screen, focusing the text box would throw the keyboard over the reply.
  #focus() {
    this.#ui[matchMedia("(pointer: coarse)").matches ? "scroller" : "input"].focus({ preventScroll: true });
  }

  #launcher() {
    const ui = this.#ui;
    const onclick = () => (ui.panel.open ? this.close() : this.open());
    ui.badge = el("span.badge", { "aria-hidden": true });
    ui.news = el("span.unseen", { role: "status" });
    ui.launcher = el("button.launcher", { onclick, "aria-haspopup": "dialog" }, icon("chat"), icon("down"), ui.badge);
    return el("div", {}, ui.launcher, ui.news);
  }

  #panel() {
    const ui = this.#ui;
    const { title, greeting } = this.#options;
    const end = () => {
      this.#act("/end");
      this.#ui.scroller.focus();
    };
    const header = el(
      "header",
      {},
      el("span.avatar", {}, icon("bot"), icon("person")),
      el("div", {}, el("h2", {}, title), (ui.subtitle = el("p"))),
      (ui.end = el("button.end", { onclick: end }, WORDS.end)),
      iconButton("button.close", "close", WORDS.close, () => this.close()),
    );
    ui.scroller = el(
      "div.scroller",
      { tabIndex: 0, role: "region", "aria-label": WORDS.conversation },
      greeting && messageNode({ role: "bot", text: greeting }),
      (ui.log = el("div", { role: "log" })),
      (ui.drafts = el("div")),
      (ui.typing = el("div.typing", { role: "img", "aria-label": WORDS.typing }, el("i"), el("i"), el("i"))),
      (ui.prompts = el("div", { "aria-live": "polite" })),
      (ui.problem = el("p.note", { role: "alert" })),
      (ui.choices = el("div.choices")),
    );
    ui.status = el("p.status", { role: "status" });
    const properties = { "aria-label": title, onclose: () => this.#render() };
    return (ui.panel = el("dialog", properties, header, ui.scroller, ui.status, this.#composer()));
  }

  #composer() {
    const ui = this.#ui;
    const onkeydown = (event) => {
      // Safari ends the composition before this event; only the key code gives it away.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      submit();
    };
    const submit = () => {
      const text = ui.input.value.trim();
      if (!text) return;
      this.#write("");
      this.ask(text);
    };
    const words = { placeholder: WORDS.placeholder, "aria-label": WORDS.message, enterKeyHint: "send", dir: "auto" };
    const attach = ([file]) => file && this.#send({ file });
    // A spreadsheet copies its cells both as text and as a picture.
    const onpaste = ({ clipboardData }) => clipboardData.getData("text") || attach(clipboardData.files);
    const onchange = () => {
      attach(picker.files);
      picker.value = "";
    };
    const picker = el("input", { type: "file", accept: "image/jpeg,image/png,image/webp,image/gif", hidden: true, onchange });
    ui.input = el("textarea", { ...words, rows: 1, onkeydown, onpaste, oninput: () => this.#fitInput() });
    ui.send = iconButton("button.send", "send", WORDS.send, submit);
    ui.send.disabled = true;
    const person = el("button.person", { onclick: () => this.ask(COMMANDS.person) }, icon("person"), WORDS.person);
    const clip = iconButton("button.attach", "picture", WORDS.attach, () => picker.click());
    return el("div.composer", {}, ui.input, person, picker, clip, ui.send);
  }

  #write(text) {
    this.#ui.input.value = text;
    this.#ui.input.focus();
    this.#fitInput();
  }

  #fitInput() {
    const { input, send } = this.#ui;
    send.disabled = !input.value.trim();
    input.style.height = "auto";
    input.style.height = `${input.scrollHeight}px`;
  }

  #render() {
    const { panel, scroller, log, typing, status, subtitle, end } = this.#ui;
    const { messages, unsent, standing, sending, disconnected } = this.#conversation;
    const { state, wait } = standing;
    // Someone who has scrolled back from the latest message is left where they are.
    const following = (log.lastChild?.offsetTop ?? 0) < scroller.scrollTop + scroller.clientHeight;
    const height = scroller.scrollHeight;

    if (this.#drawn.messages !== messages) log.replaceChildren();
    this.#drawn.messages = messages;
    const added = messages.slice(log.childElementCount).map((message) => messageNode(message, this.#conversation));
    log.append(...added);
    this.#renderDrafts();
    this.#renderPrompts();
    this.#renderChoices();

    const unanswered = unsent.length ? unsent.some((draft) => !draft.problem) : messages.at(-1)?.role === "customer";
    typing.hidden = !(sending && unanswered) || state === "waiting" || state === "agent";
    // Ending gives up the place in the queue, and with it the e-mail that was promised to those who leave.
    const awaitsEmail = state === "waiting" && wait?.offers_email && standing.email;
    end.hidden = !messages.length || state === "resolved" || Boolean(awaitsEmail);
    panel.dataset.state = disconnected ? "disconnected" : wait ? "waiting" : state;
    // The wait is not repeated below a message that has just told it.
    const outlook = wait && !messages.at(-1)?.text.replace(ESCAPE, "$1").includes(wait.text) && wait.text;
    const notes = [STATUS[state] ?? (wait && WORDS.queued), outlook];
    setText(status, disconnected ? WORDS.disconnected : notes.filter(Boolean).join(" "));
    setText(subtitle, SUBTITLES[state] ?? WORDS.withBot);
    this.#renderLauncher();

    if (following && height !== scroller.scrollHeight) {
      // A long reply is read from its top.
      const reply = state !== "resolved" && !unsent.length && log.lastChild?.matches(":not(.customer)") && log.lastChild;
      scroller.scrollTop = reply ? Math.max(scroller.scrollTop, reply.offsetTop - 12) : scroller.scrollHeight;
    }
  }

  #renderLauncher() {
    const { panel, launcher, badge, news } = this.#ui;
    if (panel.open && !document.hidden) this.#conversation.markRead();
    const { unread } = this.#conversation;
    const count = unread ? `${unread} ${unread > 1 ? WORDS.unreadMany : WORDS.unreadOne}` : "";
    launcher.setAttribute("aria-label", panel.open ? WORDS.hide : WORDS.open + (count && `, ${count}`));
    launcher.setAttribute("aria-expanded", panel.open);
    badge.textContent = unread > 9 ? "9+" : unread || "";
    setText(news, count);
  }

  #renderDrafts() {
    const conversation = this.#conversation;
    this.#redraw("drafts", conversation.unsent, (draft) => {
      const retry = () => {
        conversation.retry(draft);
        this.#focus();
      };
      const edit = () => {
        conversation.withdraw(draft);
        this.#write(`${draft.text ?? ""}\n${this.#ui.input.value}`.trim());
      };
      return draftNode(draft, retry, edit);
    });
  }

  #renderPrompts() {
    const { state, wait, email, solved, rating, has_comment } = this.#conversation.standing;
    const ended = state === "resolved";
    const prompts = ended ? [{ solved, rating, has_comment }] : wait?.offers_email ? [{ email }] : [];
    this.#redraw("prompts", prompts, (values) => (ended ? ratingPrompt : emailPrompt)(values, this.#act));
  }

  #renderChoices() {
    const { messages, unsent, standing } = this.#conversation;
    const suggestions = this.#options.suggestions?.split("|").map((text) => text.trim()) ?? SETTINGS.suggestions;
    const offered = messages.at(-1)?.buttons.map(({ label }) => label) ?? suggestions.filter(Boolean);
    const labels = { bot: offered, waiting: standing.wait?.offers_bot ? [COMMANDS.backToBot] : [] }[standing.state] ?? [];
    this.#redraw("choices", unsent.some((draft) => !draft.failed) ? [] : labels, (label) => {
      const onclick = () => {
        this.ask(label);
        this.#focus();
      };
      return el("button", { onclick }, shown(label));
    });
  }

  // Only on a change. The focus goes to the button in the same place, or else to the text box.
  #redraw(part, items, draw) {
    const key = JSON.stringify(items);
    if (key === this.#drawn[part]) return;
    this.#drawn[part] = key;
    const node = this.#ui[part];
    const buttons = () => [...node.querySelectorAll("button")];
    const focused = node.matches(":focus-within");
    const at = buttons().indexOf(this.shadowRoot.activeElement);
    node.replaceChildren(...items.map(draw));
    if (focused && buttons()[at]) buttons()[at].focus();
    else if (focused) this.#focus();
  }
}

// Some sites swap pages without loading them, and so run this script again, perhaps for another user.
function mount() {
  const isFirst = !customElements.get(TAG);
  if (isFirst) customElements.define(TAG, Chat);
  const chat = document.querySelector(TAG) ?? document.body.appendChild(document.createElement(TAG));
  if (!isFirst) chat.identify(SCRIPT.dataset.userToken);
  // Or an element made later would begin as this user.
  delete SCRIPT.dataset.userToken;
  dispatchEvent(new Event("deskhand:ready"));
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mount);
else mount();
