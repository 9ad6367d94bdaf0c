// The <deskhand-chat> element: a launcher and a panel. A page may call its open() and ask(text).

const SCRIPT = document.currentScript;
const PERSON = "Talk to a person";
const PHONE = matchMedia("(max-width: 480px), (max-height: 480px)");
const SUBTITLES = { waiting: "Passed to our team", agent: "Our team is here" };
const STATUS = {
  waiting: "Waiting for a person. They will reply here.",
  agent: "You are talking to a person.",
  resolved: "This conversation has ended. Write to reopen it.",
};

class Chat extends HTMLElement {
  #options = SCRIPT.dataset;
  #conversation = new Conversation(new URL("api/v1/conversations", SCRIPT.src).href, () => this.#render());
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
    this.#conversation.start(signal);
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
    this.open();
    this.#conversation.send(text);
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
    const { title = "Support", greeting = "Hello! Ask me a question and I’ll look it up for you." } = this.#options;
    const header = el(
      "header",
      {},
      el("span.avatar", {}, icon("bot"), icon("person")),
      el("div", {}, el("h2", {}, title), (ui.subtitle = el("p"))),
      el("button.close", { "aria-label": "Close chat", onclick: () => this.close() }, icon("close")),
    );
    ui.scroller = el(
      "div.scroller",
      { tabIndex: 0, role: "region", "aria-label": "Conversation" },
      greeting && messageNode({ role: "bot", text: greeting }),
      (ui.log = el("div", { role: "log" })),
      (ui.drafts = el("div")),
      (ui.typing = el("div.typing", { role: "img", "aria-label": "The bot is typing" }, el("i"), el("i"), el("i"))),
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
    const words = { placeholder: "Ask a question…", "aria-label": "Message", enterKeyHint: "send", dir: "auto" };
    ui.input = el("textarea", { ...words, rows: 1, onkeydown, oninput: () => this.#fitInput() });
    ui.send = el("button.send", { "aria-label": "Send", disabled: true, onclick: submit }, icon("send"));
    const person = el("button.person", { onclick: () => this.ask(PERSON) }, icon("person"), PERSON);
    return el("div.composer", {}, ui.input, person, ui.send);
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
    const { panel, scroller, log, typing, status, subtitle } = this.#ui;
    const { messages, unsent, state, sending, disconnected } = this.#conversation;
    // Someone who has scrolled back from the latest message is left where they are.
    const following = (log.lastChild?.offsetTop ?? 0) < scroller.scrollTop + scroller.clientHeight;
    const height = scroller.scrollHeight;

    if (this.#drawn.messages !== messages) log.replaceChildren();
    this.#drawn.messages = messages;
    const added = messages.slice(log.childElementCount).map(messageNode);
    log.append(...added);
    this.#renderDrafts();
    this.#renderChoices();

    const unanswered = unsent.length ? unsent.some((draft) => !draft.problem) : messages.at(-1)?.role === "customer";
    typing.hidden = !(sending && unanswered) || state === "waiting" || state === "agent";
    panel.dataset.state = disconnected ? "disconnected" : state;
    setText(status, disconnected ? "Connection lost. Reconnecting…" : (STATUS[state] ?? ""));
    setText(subtitle, SUBTITLES[state] ?? "You’re chatting with a bot");
    this.#renderLauncher();

    if (following && height !== scroller.scrollHeight) {
      // A long reply is read from its top.
      const reply = log.lastChild?.matches(":not(.customer)") && !unsent.length && log.lastChild;
      scroller.scrollTop = reply ? Math.max(scroller.scrollTop, reply.offsetTop - 12) : scroller.scrollHeight;
    }
  }

  #renderLauncher() {
    const { panel, launcher, badge, news } = this.#ui;
    if (panel.open && !document.hidden) this.#conversation.markRead();
    const { unread } = this.#conversation;
    const count = unread ? `${unread} unread message${unread > 1 ? "s" : ""}` : "";
    launcher.setAttribute("aria-label", panel.open ? "Hide chat" : `Open chat${count && `, ${count}`}`);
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
        this.#write(`${draft.text}\n${this.#ui.input.value}`.trim());
      };
      return draftNode(draft, retry, edit);
    });
  }

  #renderChoices() {
    const { messages, unsent } = this.#conversation;
    const suggestions = (this.#options.suggestions ?? "").split("|").map((text) => text.trim());
    const labels = messages.at(-1)?.buttons.map(({ label }) => label) ?? suggestions.filter(Boolean);
    this.#redraw("choices", unsent.some((draft) => !draft.failed) ? [] : labels, (label) => {
      const onclick = () => {
        this.ask(label);
        this.#focus();
      };
      return el("button", { onclick }, label);
    });
  }

  // Only on a change, since redrawing would take the focus from a button.
  #redraw(part, items, draw) {
    const key = JSON.stringify(items);
    if (key !== this.#drawn[part]) this.#ui[part].replaceChildren(...items.map(draw));
    this.#drawn[part] = key;
  }
}

if (!customElements.get("deskhand-chat")) {
  customElements.define("deskhand-chat", Chat);
  const mount = () => document.body.append(new Chat());
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mount);
  else mount();
}
