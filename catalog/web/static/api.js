export function query(parameters) {
  return new URLSearchParams(Object.entries(parameters).filter(([, value]) => value || value === 0)).toString();
}

export async function get(route, parameters = {}) {
  let response;
  try {
    response = await fetch(`api/${route}?${query(parameters)}`);
  } catch {
    throw new Error("The server does not answer. Is ttt serve still running?");
  }
  const data = await response.json().catch(() => ({ message: `The server refused that (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(data.message), { code: data.code });
  return data;
}
