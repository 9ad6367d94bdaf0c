// The customer's conversation, kept in step with the server. It knows nothing of the page.

const SEND_ATTEMPTS = 4;
const REQUEST_MS = 60_000;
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

class Refusal extends Error {
  constructor(response, detail) {
    super(typeof detail === "string" ? detail : "The chat is unavailable just now.");
    this.status = response.status;
    this.waitMs = 1000 * Number(response.headers.get("Retry-After")) || 0;
    this.final = this.status < 500 && ![401, 408, 429].includes(this.status);
  }
}

class Conversation {
  session = null; // { id, token, read }, where `read` is the last seq that the customer saw.
  messages = [];
  unsent = []; // { text, client_id, problem, failed }, until the server shows them back.
  state = "bot";
  sending = 0;
  disconnected = false;
  #queue = Promise.resolve();
  #updates = 0;
  #stream;
  #reconnection;

  constructor(api, changed) {
    this.api = api;
    this.saved = stored("localStorage", `deskhand:${api}`);
    // Kept by the tab, so that a message survives leaving the page while it is on its way.
    this.savedUnsent = stored("sessionStorage", `deskhand:${api}`);
    this.changed = () => {
      this.savedUnsent.set(this.unsent);
      changed();
    };
  }

  start(signal) {
    this.unsent = this.savedUnsent.get() ?? [];
    this.#adopt(this.saved.get());
    for (const draft of this.unsent) if (!draft.failed) this.retry(draft);
    addEventListener("storage", () => this.#adopt(this.saved.get()), { signal });
    addEventListener("online", () => this.#follow(), { signal });
    document.addEventListener("visibilitychange", () => this.#follow(), { signal });
    signal.addEventListener("abort", () => this.#adopt(null));
  }

  get lastSeq() {
    return this.messages.at(-1)?.seq ?? 0;
  }

  get unread() {
    return this.messages.filter(({ seq, role }) => seq > this.session.read && role !== "customer").length;
  }

  markRead() {
    if (this.unread) this.saved.set(Object.assign(this.session, { read: this.lastSeq }));
  }

  send(text) {
    // crypto.randomUUID is missing on http:// pages.
    const draft = { text, client_id: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    this.unsent.push(draft);
    this.retry(draft);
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
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#post(draft);
      } catch (error) {
        draft.problem = error instanceof Refusal ? error.message : "The chat can’t be reached. Check your connection.";
        draft.failed = error.final || attempt === SEND_ATTEMPTS;
        if (draft.failed) return;
        if (error.status === 401) draft.problem = "";
        this.changed();
        await sleep(error.waitMs || backOff(attempt));
      }
    }
  }

  async #post({ text, client_id }) {
    if (!this.session) {
      const started = await (await this.#request("", { body: {} })).json();
      // Another tab may have started one meanwhile.
      const session = this.saved.get() ?? { ...started, read: 0 };
      this.saved.set(session);
      this.#adopt(session);
    }
    const session = this.session;
    await this.#request("/messages", { session, body: { text, client_id } });
    // The stream may be down, or held back by a proxy. If it did speak meanwhile, its state is the newer.
    const updates = this.#updates;
    const news = await (await this.#request(`/messages?after=${this.lastSeq}`, { session })).json();
    this.#absorb(session, { ...news, state: updates === this.#updates ? news.state : this.state });
  }

  async #request(path, { session, body, signal = AbortSignal.timeout(REQUEST_MS) }) {
    const headers = {};
    if (session) headers.Authorization = `Bearer ${session.token}`;
    if (body) headers["Content-Type"] = "application/json";
    const options = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal, cache: "no-store" };
    const response = await fetch(session ? `${this.api}/${session.id}${path}` : this.api, options);
    if (response.ok) return response;
    if (response.status === 401 && session && session === this.session) {
      if (this.saved.get()?.id === session.id) this.saved.set(null);
      this.#adopt(this.saved.get());
    }
    throw new Refusal(response, (await response.json().catch(() => null))?.detail);
  }

  #adopt(session) {
    if (session?.id !== this.session?.id) {
      Object.assign(this, { session, messages: [], state: "bot", disconnected: false });
      this.#follow();
    } else if (session) {
      this.session.read = session.read;
    }
    this.changed();
  }

  #absorb(session, { state, messages }) {
    if (session !== this.session) return;
    this.#updates++;
    this.state = state;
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
    if (!session || document.hidden) return;
    let waitMs = 0;
    try {
      for await (const news of this.#events(session, stream)) {
        failures = 0;
        this.disconnected = false;
        this.#absorb(session, news);
      }
    } catch (error) {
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
