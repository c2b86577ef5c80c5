// Calls to the JSON API.

const TOKEN_KEY = "ecs-explorer-token";
const given = new URLSearchParams(location.search).get("token");
// Tabs share the newest token, so after a restart one tab with the new address revives the others.
if (given) localStorage.setItem(TOKEN_KEY, given);

/** The program's refusal of a call. Its status is 0 if the program couldn't be reached. */
export class Refusal extends Error {
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }

  get isAboutConnection() {
    return [0, 401, 403, 503].includes(this.status);
  }
}

async function send(path, options) {
  const headers = {
    Authorization: `Bearer ${encodeURIComponent(localStorage.getItem(TOKEN_KEY) ?? "")}`,
    "Explorer-Always-200": "1",
  };
  let answer;
  try {
    answer = await (await fetch(`/api/${path}`, { headers, ...options })).json();
  } catch {
    throw new Refusal(0, "The program can't be reached.");
  }
  if (answer.error) throw new Refusal(answer.status, answer.error);
  return answer;
}

/** A parameter that is an array is repeated, and one that is null is left out. */
export function get(route, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values ?? []].flat().map((it) => [name, it]),
  );
  return send(`${route}?${new URLSearchParams(pairs)}`);
}

/** `json` becomes the body's `value` as it is, since JavaScript would round a large integer. */
export function post(route, order, json) {
  const body = JSON.stringify(order);
  return send(route, {
    method: "POST",
    body: json == null ? body : `${body.slice(0, -1)},"value":${json}}`,
  });
}

/** Resolves to `{ refused }` in place of failing, unless the connection is at fault. */
export const orRefusal = (call) =>
  call.catch((error) => {
    if (error instanceof Refusal && !error.isAboutConnection) return { refused: error.message };
    throw error;
  });
