// The start of a whole page: from what its file holds, or else from the server that it came from.

import { Live } from "./live.js";
import { followAddress } from "./state.js";
import { Stored } from "./stored.js";
import { Viewer } from "./viewer.js";

async function askServer(question) {
  const request = { method: "POST", body: JSON.stringify(question) };
  const response = await fetch(location.pathname + location.search, request).catch(() => null);
  if (!response?.ok)
    throw new Error("seqpat view has ended; start it again, and open its new address");
  return response.arrayBuffer();
}

async function start(host) {
  const packed = JSON.parse(document.getElementById("data").textContent);
  const source = await (packed ? Stored.open(packed) : Live.open(askServer));
  const viewer = new Viewer(host, source, location.hash);
  viewer.remember = followAddress(viewer.state, () => {
    viewer.controls.forget();
    viewer.resize();
  });
  host.viewer = viewer;
}

const stage = document.getElementById("viewer");
start(stage).catch((error) => {
  stage.textContent = `This page could not start (${error.message}). It needs a browser from 2023 or later.`;
});
