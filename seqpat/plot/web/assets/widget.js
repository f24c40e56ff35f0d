// The start in a notebook's cell, where questions and answers travel through the kernel.

import { Live } from "./live.js";
import { Viewer } from "./viewer.js";

export default {
  render({ model, el }) {
    const waiting = new Map();
    const onAnswer = ({ id }, [bytes]) => {
      waiting.get(id)?.(bytes);
      waiting.delete(id);
    };
    const askKernel = (question) =>
      new Promise((resolve) => {
        const id = Math.random().toString(36).slice(2);
        waiting.set(id, resolve);
        model.send({ ...question, id });
      });
    model.on("msg:custom", onAnswer);

    const host = el.appendChild(document.createElement("div"));
    Object.assign(host, { className: "seqpat-viewer", textContent: "Waiting for the kernel…" });
    host.style.height = "680px";
    host.dataset.lmSuppressShortcuts = "true"; // JupyterLab leaves its keys alone
    Live.open(askKernel).then(
      (source) => {
        host.viewer = new Viewer(host, source, model.get("address"), true);
      },
      (error) => {
        host.textContent = error.message;
      },
    );
    return () => model.off("msg:custom", onAnswer);
  },
};
