// Asking the server, one change at a time, and saying what went wrong.

const PATIENCE_MS = 250;

/** An answer that is not the one asked for. `body` may hold the present state. */
class Refusal extends Error {
  constructor(message, body = {}) {
    super(message);
    this.body = body;
  }
}

async function request(method, path, body) {
  const isJson = body?.constructor === Object;
  let response;
  try {
    response = await fetch(path, { method, body: isJson ? JSON.stringify(body) : body });
  } catch {
    throw new Refusal(say("stopped"));
  }
  if (response.ok) return response;
  if (response.status === 403) throw new Refusal(say("stopped"));
  const answer = await response.json().catch(() => ({ problem: response.statusText }));
  throw new Refusal(answer.problem, answer);
}

const ask = async (...details) => (await request(...details)).json();

function showProblem(message) {
  byId("problem").textContent = message;
  byId("notice").hidden = !message;
}

function showFailure(error) {
  if (error instanceof Refusal) showProblem(error.message);
  else reportError(error);
}

let lastJob = Promise.resolve();

/** Do a job after those before it. The page says that it is busy, and shows a refusal. */
function attempt(job) {
  lastJob = lastJob.then(async () => {
    const timer = setTimeout(() => (byId("busy").hidden = false), PATIENCE_MS);
    document.body.setAttribute("aria-busy", true);
    showProblem("");
    try {
      await job();
    } catch (error) {
      showFailure(error);
    }
    clearTimeout(timer);
    byId("busy").hidden = true;
    document.body.setAttribute("aria-busy", false);
  });
}

/** Ask, in turn, for something whose answer names the screen to go to. */
function advance(asking) {
  attempt(async () => location.assign((await asking()).next));
}

/** Run `replace`, and give the keyboard back to the element of the same id if it lost it. */
function keepingFocus(replace, fallback) {
  const before = document.activeElement;
  replace();
  if (before.isConnected) return;
  const again = before.id && byId(before.id);
  (again && !again.disabled ? again : fallback?.())?.focus({ preventScroll: true });
}
