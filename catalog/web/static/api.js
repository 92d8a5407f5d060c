// Asking the server. A refusal becomes an Error with the keys of its JSON, such as `code`.

export function query(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return new URLSearchParams(given).toString();
}

export const address = (route, parameters) => `api/${route}?${query(parameters)}`;

export async function get(route, parameters = {}, signal = undefined) {
  return (await ask(address(route, parameters), { signal })).data;
}

export const post = (route, parameters, body) => ask(address(route, parameters), { method: "POST", body });

async function ask(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    options.signal?.throwIfAborted();
    throw new Error("The server does not answer. Is ttt serve still running?");
  }
  const data = await response.json().catch(() => ({ message: `The server refused that (${response.status}).` }));
  options.signal?.throwIfAborted();
  if (!response.ok) throw Object.assign(new Error(data.message), data);
  return { data, notes: JSON.parse(response.headers.get("x-notes") ?? "[]") };
}
