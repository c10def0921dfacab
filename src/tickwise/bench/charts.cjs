// The XState side of charts.py. It answers each line of JSON with one.

let actors = [];

function start({ rows, openings }) {
  let file;
  try {
    file = require.resolve("xstate", { paths: [".", "web"] });
  } catch {
    return false;
  }
  const { assign, createActor, createMachine } = require(file);
  const states = {};
  for (const [event, from, to] of rows) {
    states[event] ??= { initial: from, states: {} };
    states[event].states[from] = { on: { [event]: to, hit: to } };
  }
  states.fire.states.Shoot.entry = assign({ shots: ({ context }) => context.shots + 1 });
  const machine = createMachine({ type: "parallel", context: { shots: 0 }, states });
  actors = openings.map((opening) => {
    const actor = createActor(machine).start();
    for (const type of opening) actor.send({ type });
    return actor;
  });
  return true;
}

function send(events) {
  for (const type of events) {
    const event = { type };
    for (const actor of actors) actor.send(event);
  }
  return true;
}

function results() {
  const snapshots = actors.map((actor) => actor.getSnapshot());
  return snapshots.map(({ value, context }) => [Object.values(value), context.shots]);
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const request = JSON.parse(line);
    const answer = request.rows ? start(request) : request.events ? send(request.events) : results();
    console.log(JSON.stringify(answer));
  });
