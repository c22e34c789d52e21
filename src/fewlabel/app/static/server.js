// Talking to the server. Changes go one at a time and in order, and wait while it is away.

import { _ } from "./words.js";

const RETRY_MS = 1000;
const NOT_STORED = 507;
const token = new URLSearchParams(location.search).get("token");

/** The server refused, and asking again would not help. */
export class Refusal extends Error {}

/** The state that the screens draw. */
export const state = {
  view: { version: -1 },
  pending: [],
  lost: null,
  unstored: null,
  refusal: null,
  shownRow: null,
};

let redraw = () => {};
let lastChange = Promise.resolve();
const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));

export async function request(path, body) {
  const headers = { Authorization: `token ${token}` };
  const response = await fetch(`/api/${path}`, { headers, method: body ? "POST" : "GET", body });
  if (response.ok) return response;
  if (response.status === 403) throw new TypeError("another server has this port");
  const { error } = await response.json().catch(() => ({ error: _("Something went wrong.") }));
  throw response.status === NOT_STORED ? new Error(error) : new Refusal(error);
}

export const imageAddress = (row, isSmall) =>
  `/api/image/${row}?token=${token}${isSmall ? "&small" : ""}`;

export async function ask(action, fields) {
  return (await request(`do/${action}`, JSON.stringify(fields))).json();
}

export function update(changes) {
  Object.assign(state, changes);
  redraw();
}

/** Show why something could not be done. */
export function report(error) {
  update({
    refusal: error instanceof TypeError ? _("The server does not answer.") : error.message,
  });
}

/** Whether answers can be stored at present. */
export const isReachable = () => !(state.lost || state.unstored);

const newer = (view) => (view.version >= state.view.version ? view : state.view);

/** Send a change. It gives the server's reply, or null if the server refused. */
export function change(action, fields = {}) {
  const entry = { action, ...fields };
  update({ pending: [...state.pending, entry], refusal: null });
  lastChange = lastChange.then(async () => {
    const reply = await deliver(action, fields);
    const pending = state.pending.filter((other) => other !== entry);
    update({ pending, unstored: null, view: reply ? newer(reply) : state.view });
    return reply;
  });
  return lastChange;
}

async function deliver(action, fields) {
  for (;;) {
    try {
      return await ask(action, fields);
    } catch (error) {
      // Only an answer is safe to send twice, if the server took it and its reply was lost.
      const mayRepeat = action === "answer" || !(error instanceof TypeError);
      if (error instanceof Refusal || !mayRepeat) {
        report(error);
        return null;
      }
      if (!(error instanceof TypeError)) update({ unstored: error.message });
      await pause();
    }
  }
}

/** Draw now, and whenever the server has news. A broken wait shows at once that it has stopped. */
export async function follow(draw) {
  redraw = draw;
  for (;;) {
    try {
      const after = state.lost ? "" : state.view.version;
      const response = await request(`view?after=${after}&row=${state.shownRow ?? ""}`);
      update({ view: newer(await response.json()), lost: null });
    } catch {
      update({ lost: true });
      await pause();
    }
  }
}
