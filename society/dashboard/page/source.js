// Where the data comes from: the server, or the exported file itself.

export const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

export async function ask(path, query = {}, body) {
  const posted = body === undefined ? {} : { method: "POST", body, headers: { "Content-Type": "application/json" } };
  const reply = await fetch(`api/${path}?${new URLSearchParams(query)}`, posted).catch(() => {
    throw new Error("The dashboard's server has stopped. “society dashboard RUN_DIR” starts it again.");
  });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.problem);
  return answer;
}

const server = {
  isServed: true,
  state: (known) => ask("state", { known }),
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
