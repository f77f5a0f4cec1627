// Calls the REST API as the logged-in user.

import { Failure } from "../state/saver.js";

const TIMEOUT_MS = 20_000;
// Browsers let a request outlive its page only while the bodies in flight total under 64 KiB.
const KEEPALIVE_BYTES = 60_000;

/** Read for each request, because logging in again replaces it. */
export const csrfToken = () =>
  /(?:^|; )(?:labelr-)?csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";

/**
 * @param {"GET" | "POST" | "PATCH"} method
 * @param {string} url
 * @param {object} [content]
 * @returns {Promise<any>}
 * @throws {Failure}
 */
export async function call(method, url, content) {
  const body = content && new Blob([JSON.stringify(content)], { type: "application/json" });
  const response = await fetch(url, {
    method,
    body,
    headers: { "X-CSRFToken": csrfToken() },
    keepalive: body && body.size < KEEPALIVE_BYTES,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  // What a proxy answers by itself is not JSON.
  const answer = await response?.json().catch(() => null);
  if (response && !response.ok) {
    const message = answer?.error?.message ?? `The server answered ${response.status}.`;
    throw new Failure(response.status, message);
  }
  if (answer) return answer;
  throw new Failure(0, "The server cannot be reached. Check the connection, then try again.");
}
