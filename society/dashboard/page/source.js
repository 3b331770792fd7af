// Where the data comes from: the server, or the exported file itself.

export const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

// How soon a frozen server is noticed, against taking a busy one for frozen. A guess.
const PATIENCE_MILLISECONDS = 10_000;

const NO_SERVER = `The dashboard's server does not answer. “society dashboard RUN_DIR --port ${location.port || 80}” starts it again, and this page then goes on by itself.`;

async function request(path, query, options) {
  const [reply, answer] = await fetch(`api/${path}?${new URLSearchParams(query)}`, options)
    .then(async (reply) => [reply, await reply.json()])
    .catch(() => Promise.reject(new Error(NO_SERVER)));
  if (!reply.ok) throw new Error(answer.problem);
  return answer;
}

const ask = (path, query = {}) => request(path, query);
export const poll = (path, query = {}) => request(path, query, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
export const post = (path, query, body) => request(path, query, { method: "POST", body, headers: { "Content-Type": "application/json" } });

const server = {
  isServed: true,
  state: (known) => poll("state", { known }),
  round: (number, run = 0) => ask("round", { number, run }),
  steps: (number) => ask("steps", { number }),
  experiments: () => ask("experiments"),
};

const opened = new Map();

async function packedRound(number, run) {
  const chunk = [...document.querySelectorAll(`script[data-run="${run}"]`)].find((each) => number <= each.dataset.last);
  if (!chunk) return [];
  if (!opened.has(chunk)) {
    const bytes = Uint8Array.from(atob(chunk.textContent), (char) => char.charCodeAt(0));
    opened.set(chunk, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return (await opened.get(chunk))[number] ?? [];
}

const file = {
  isServed: false,
  state: async () => embedded("state"),
  round: async (number, run = 0) => (await packedRound(number, run))[0],
  steps: async (number) => (await packedRound(number, 0))[1],
  experiments: async () => embedded("experiments"),
};

export const source = document.getElementById("state") ? file : server;
