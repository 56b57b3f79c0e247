// Steps that are saved at once, in order, and can be taken back one by one.

import { Queue } from "./server.js";
import { refresh } from "./status.js";
import { button, key } from "./widgets.js";

export class Steps {
  #queue = new Queue();
  #done = [];
  undosAsked = 0;
  button = button(["Undo ", key("Z")], () => this.undo(), { disabled: true });

  // `step` returns what undoes it, or nothing if it did nothing.
  take(step) {
    return this.#run(async () => {
      const undo = await step();
      if (undo) this.#done.push(undo);
    });
  }

  // One that newer work stands in the way of is given up. After any other failure it can be tried again.
  undo() {
    this.undosAsked++;
    return this.#run(async () => {
      const undo = this.#done.pop();
      await undo?.().catch((failure) => {
        if (!failure.isConflict) this.#done.push(undo);
        throw failure;
      });
    });
  }

  #run(work) {
    return this.#queue.add(work).finally(() => {
      this.button.disabled = !this.#done.length;
      refresh();
    });
  }
}
