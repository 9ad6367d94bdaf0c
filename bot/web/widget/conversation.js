// One customer's conversation, kept in step with the server. It knows nothing of the page.

const SEND_ATTEMPTS = 4;
// A server that says when to come back is there, so it is given this long.
const BUSY_MS = 300_000;
const REQUEST_MS = 60_000;
const UPLOAD_MS = 300_000;
const LARGEST_PICTURE = 10 * 2 ** 20;
// The server pings a quiet stream every 15 seconds, so this much silence means a dead connection.
const SILENCE_MS = 40_000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const backOff = (failures) => Math.min(30_000, 500 * 2 ** failures) * (0.75 + Math.random() / 2);

// A browser may refuse storage; the conversation then lasts as long as the page.
function stored(area, key) {
  const attempt = (use) => {
    try {
      return use(window[area]);
    } catch {
      return null;
    }
  };
  return {
    get: () => attempt((storage) => JSON.parse(storage.getItem(key))),
    set: (value) => attempt((storage) => storage.setItem(key, JSON.stringify(value))),
  };
}

// Only to notice a change of user. It is the server that checks the signature.
function subjectOf(userToken) {
  try {
    return `${JSON.parse(atob(userToken.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).sub}`;
  } catch {
    return userToken ? "?" : "";
  }
}

class Refusal extends Error {
  constructor(response, detail) {
    super(typeof detail === "string" ? detail : WORDS.unreachable);
    this.status = response.status;
    // Never sooner than asked, and not all at the same instant.
    this.waitMs = (1000 + 200 * Math.random()) * Number(response.headers.get("Retry-After")) || 0;
    this.final = this.status < 500 && ![401, 408, 429].includes(this.status);
  }
}

const explained = (error) => (error instanceof Refusal ? error.message : WORDS.unreachable);

class Conversation {
  session = null; // { id, token, read }, where `read` is the last seq that the customer saw.
  messages = [];
  unsent = []; // { text or file, client_id, problem, failed }, until the server shows them back.
  standing = { state: "bot" }; // All that the server tells besides the messages.
  sending = 0;
  disconnected = false;
  #life = new AbortController();
  #queue = Promise.resolve();
  #updates = 0;
  #stream;
  #reconnection;

  constructor(api, userToken, changed) {
    Object.assign(this, { api, userToken, user: subjectOf(userToken) });
    // A visitor's session, or { user, id, read }: a signed-in customer's token is never stored.
    this.saved = stored("localStorage", `deskhand:${api}`);
    // Kept by the tab, so that a message survives leaving the page while it is on its way.
    this.savedUnsent = stored("sessionStorage", `deskhand:${api}`);
    this.changed = () => {
      if (this.stopped) return;
      this.savedUnsent.set({ user: this.user, unsent: this.unsent.filter(({ file }) => !file) });
      changed();
    };
  }

  // `replaced` is called when another tab finds that this user has gone.
  start(replaced) {
    const { signal } = this.#life;
    const drafts = this.savedUnsent.get();
    if (drafts?.user === this.user) this.unsent = drafts.unsent;
    if (this.user && !this.#own) this.#save(null);
    const sync = () => {
      const saved = this.#own;
      if (!this.user) this.#adopt(saved);
      else if (!saved) replaced();
      else if (saved.id === this.session?.id) this.#adopt(saved);
      else if (!this.session) this.#follow();
    };
    if (this.user) this.#follow();
    else sync();
    for (const draft of this.unsent) if (!draft.failed) this.retry(draft);
    addEventListener("storage", sync, { signal });
    addEventListener("pageshow", ({ persisted }) => persisted && sync(), { signal });
    addEventListener("online", () => this.#follow(), { signal });
    document.addEventListener("visibilitychange", () => this.#follow(), { signal });
    this.changed();
  }

  stop() {
    this.#life.abort();
    this.#follow();
  }

  get stopped() {
    return this.#life.signal.aborted;
  }

  get #own() {
    const saved = this.saved.get();
    return (saved?.user ?? "") === this.user ? saved : null;
  }

  #save(session) {
    if (!this.stopped) this.saved.set(this.user ? { user: this.user, id: session?.id, read: session?.read } : session);
  }

  get lastSeq() {
    return this.messages.at(-1)?.seq ?? 0;
  }

  get unread() {
    return this.messages.filter(({ seq, role }) => seq > this.session.read && role !== "customer").length;
  }

  markRead() {
    if (!this.unread) return;
    const { session, lastSeq } = this;
    this.#save(Object.assign(session, { read: lastSeq }));
    // Without this, a person's reply is sent by e-mail too.
    this.#request("/seen", { session, body: { seq: lastSeq } }).catch(console.warn);
  }

  send(content) {
    // crypto.randomUUID is missing on http:// pages.
    const draft = { ...content, client_id: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    this.unsent.push(draft);
    this.retry(draft);
  }

  // A thumb, a rating, an address and the like. It throws a Refusal or a network error.
  async tell(path, body = {}) {
    const { session } = this;
    await this.#request(path, { session, body });
    // The stream may be down, or held back by a proxy. If it did speak meanwhile, its standing is the newer.
    const updates = this.#updates;
    const news = await (await this.#request(`/messages?after=${this.lastSeq}`, { session })).json();
    this.#absorb(session, { ...news, ...(updates !== this.#updates && this.standing) });
  }

  async picture(id) {
    return (await this.#request(`/pictures/${id}`, { session: this.session })).blob();
  }

  retry(draft) {
    Object.assign(draft, { problem: "", failed: false });
    this.sending++;
    this.#queue = this.#queue.then(async () => {
      await this.#deliver(draft);
      this.sending--;
      this.changed();
    });
    this.changed();
  }

  withdraw(draft) {
    this.unsent = this.unsent.filter((other) => other !== draft);
    this.changed();
  }

  async #deliver(draft) {
    if (draft.file?.size > LARGEST_PICTURE) return Object.assign(draft, { problem: WORDS.tooLarge, failed: true });
    const began = Date.now();
    for (let failures = 0; !this.stopped; ) {
      try {
        return await this.#post(draft);
      } catch (error) {
        draft.problem = explained(error);
        draft.failed = error.final || (error.waitMs ? Date.now() - began > BUSY_MS : ++failures === SEND_ATTEMPTS);
        if (draft.failed) return;
        // It is not for the customer to try again, and a 401 only means that a new conversation is started.
        draft.problem = error.status === 401 ? "" : draft.problem.replace(/ Try again .*/, "");
        this.changed();
        await sleep(error.waitMs || backOff(failures));
        // The stream may have shown that it arrived after all, or the customer may have taken it back.
        if (!this.unsent.includes(draft)) return;
      }
    }
  }

  async #post({ text, file, client_id }) {
    if (!this.session && this.user) await this.#resume();
    if (!this.session) {
      const started = await (await this.#request("", { body: { user_token: this.userToken } })).json();
      // Another tab may have started one meanwhile.
      this.#open((!this.user && this.#own) || started);
    }
    // A query or fragment may hold a secret, so neither is sent.
    const page = location.origin + location.pathname;
    if (!file) return this.tell("/messages", { text, client_id, page, page_title: document.title });
    const form = new FormData();
    form.set("file", file);
    form.set("client_id", client_id);
    return this.tell("/pictures", form);
  }

  async #resume() {
    const found = await (await this.#request("/resume", { body: { user_token: this.userToken } })).json();
    if (found && !this.session) this.#open(found);
  }

  #open({ id, token }) {
    const session = { id, token, read: this.#own?.id === id ? this.#own.read : 0 };
    this.#save(session);
    this.#adopt(session);
  }

  async #request(path, { session, body, signal }) {
    const isUpload = body instanceof FormData;
    signal ??= AbortSignal.timeout(isUpload ? UPLOAD_MS : REQUEST_MS);
    const headers = {};
    if (session) headers.Authorization = `Bearer ${session.token}`;
    if (body && !isUpload) {
      headers["Content-Type"] = "application/json";
      body = JSON.stringify(body);
    }
    const options = { method: body ? "POST" : "GET", body, headers, signal, cache: "no-store" };
    const response = await fetch(this.api + (session ? `/${session.id}` : "") + path, options);
    if (response.ok) return response;
    if (response.status === 401 && session && session === this.session) {
      if (!this.user && this.#own?.id === session.id) this.#save(null);
      this.#adopt(this.user ? null : this.#own);
    }
    throw new Refusal(response, (await response.json().catch(() => null))?.detail);
  }

  #adopt(session) {
    if (session?.id !== this.session?.id) {
      Object.assign(this, { session, messages: [], standing: { state: "bot" }, disconnected: false });
      this.#follow();
    } else if (session) {
      this.session.read = session.read;
    }
    this.changed();
  }

  #absorb(session, { messages, ...standing }) {
    if (session !== this.session) return;
    this.#updates++;
    this.standing = standing;
    for (const message of messages) if (message.seq > this.lastSeq) this.messages.push(message);
    this.unsent = this.unsent.filter((draft) => !messages.some((each) => each.client_id === draft.client_id));
    this.changed();
  }

  // Replaces the stream. A hidden tab holds none: browsers allow a site only a few connections.
  async #follow(failures = 0) {
    clearTimeout(this.#reconnection);
    this.#stream?.abort();
    const stream = (this.#stream = new AbortController());
    const session = this.session;
    if (!(session || this.user) || document.hidden || this.stopped) return;
    let waitMs = 0;
    try {
      if (!session) return await this.#resume();
      for await (const news of this.#events(session, stream)) {
        failures = 0;
        this.disconnected = false;
        this.#absorb(session, news);
      }
    } catch (error) {
      if (error.final && !session) return console.warn(`Deskhand: ${error.message}`);
      waitMs = error.waitMs;
    }
    if (stream !== this.#stream) return;
    // One break is routine, as when a proxy times out, and not worth a notice.
    this.disconnected = failures > 0;
    this.#reconnection = setTimeout(() => this.#follow(failures + 1), waitMs || backOff(failures));
    this.changed();
  }

  // EventSource cannot send a header, and a token in the address would end up in logs.
  async *#events(session, stream) {
    const watch = () => setTimeout(() => stream.abort(), SILENCE_MS);
    let watchdog = watch();
    try {
      const response = await this.#request(`/events?after=${this.lastSeq}`, { session, signal: stream.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk, rest = ""; !(chunk = await reader.read()).done; ) {
        clearTimeout(watchdog);
        watchdog = watch();
        const lines = (rest + chunk.value).split("\n");
        rest = lines.pop();
        for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
      }
    } finally {
      clearTimeout(watchdog);
    }
  }
}
