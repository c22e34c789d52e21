// The screen from which the results are downloaded.

import { h } from "./dom.js";
import { report, request, state, update } from "./server.js";
import { _ } from "./words.js";

const KEEP_FILE_MS = 60_000;

async function download(kind) {
  const response = await request(`download/${kind}`, "{}");
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const address = URL.createObjectURL(await response.blob());
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), KEEP_FILE_MS);
  return name;
}

function offer(kind, title, text) {
  const status = h("p", { class: "hint", role: "status" });
  let isBusy = false;
  const onclick = async () => {
    if (isBusy) return;
    isBusy = true;
    update({ refusal: null });
    status.textContent = _("Preparing it…");
    try {
      status.textContent = _("Downloaded {name}", { name: await download(kind) });
    } catch (error) {
      status.textContent = "";
      report(error);
    }
    isBusy = false;
  };
  const attributes = {
    type: "button",
    id: `download-${kind}`,
    "aria-describedby": `about-${kind}`,
    onclick,
  };
  const button = h(
    "button",
    { ...attributes, class: kind === "table" && "primary" },
    _("Download"),
  );
  const about = h("div", { id: `about-${kind}` }, h("h3", {}, title), h("p", {}, text));
  return { button, element: h("li", { class: "card" }, h("div", {}, about, status), button) };
}

export function finishScreen() {
  const offers = [
    offer(
      "table",
      _("Your file, filled"),
      _(
        "With your labels, and our guess for every other row. You can go on with it in Excel, with fill, or here.",
      ),
    ),
    offer("report", _("The report"), _("One page on how good the result is, to keep or to send.")),
    offer("model", _("The model"), _("For predict, on new rows. Guard it as you guard the table.")),
    offer(
      "classes",
      _("The list of classes"),
      _("With their descriptions and keywords, for fill."),
    ),
  ];
  const kept = h("p", { class: "hint" });
  const element = h(
    "section",
    { class: "narrow" },
    h("h2", {}, _("Finish")),
    h(
      "ul",
      { class: "offers" },
      offers.map((one) => one.element),
    ),
    kept,
  );

  function draw(labeling) {
    const hasResult = labeling.n_labels > 0 || labeling.n_predicted > 0;
    for (const { button } of offers) button.disabled = !hasResult || state.pending.length > 0;
    offers.at(-1).element.hidden = !labeling.has_classes;
    kept.textContent = hasResult
      ? _("We never write to your input. The answers stay in {path}, so you can come back.", {
          path: labeling.answer_file,
        })
      : _("There is nothing to download until a row has a label.");
  }

  return { element, draw };
}
