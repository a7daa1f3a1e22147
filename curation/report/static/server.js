// Requests to the server that `report` started.

const PATIENCE_MS = 60_000;
const NO_ANSWER = "The server does not answer. Run the same report command again, and this page will go on.";
const secret = location.pathname.split("/").at(-2);
let isLost = false;

export class ServerError extends Error {
  /** `status` is 0 if there was no answer. After a conflict, `present` is the value that the file has. */
  constructor(message, status = 0, present = null) {
    super(message);
    this.status = status;
    this.present = present;
  }
}

export async function get(name, query = {}) {
  return request(`${name}?${new URLSearchParams(query)}`, {}, (response) => response.json());
}

export async function getBytes(name, query) {
  return request(`${name}?${new URLSearchParams(query)}`, {}, (response) => response.arrayBuffer());
}

export async function post(name, body = {}) {
  return request(name, { method: "POST", body: JSON.stringify(body) }, (response) => response.json());
}

async function request(address, options, read) {
  try {
    if (isLost) await requireOurServer();
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.ok) return await read(response);
    if (response.status !== 409) throw new ServerError(await response.text(), response.status);
    const { message, present } = await response.json();
    throw new ServerError(message, response.status, present);
  } catch (error) {
    if (error instanceof ServerError) throw error;
    isLost = true;
    throw new ServerError(NO_ANSWER);
  }
}

/** While our server is stopped, any program may take its port. One that does not know the secret is not sent it. */
async function requireOurServer() {
  const challenge = crypto.randomUUID();
  const response = await fetch(`../proof?challenge=${challenge}`, {
    referrerPolicy: "no-referrer",
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  const bytes = (text) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const proof = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(challenge)));
  const expected = [...proof].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  if ((await response.text()) !== expected) {
    throw new ServerError("Another program, or a report with another file of edits, now has this page's port.");
  }
  isLost = false;
}
