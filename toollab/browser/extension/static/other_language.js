// An output stays in the language that it was made in. Once the lesson is in another, this offers to
// run it again, which only the learner can decide: it replaces their transcripts.
import { inEachLanguage, tr } from "../../toollab/static/language.js";

const MADE_IN = "output_language"; // in a code cell's metadata

// What code prints is the same in every language. Only toollab's own HTML has labels.
function hasLabels({ outputs }) {
  const html = (_, place) => String(outputs.get(place).data["text/html"]);
  return Array.from({ length: outputs?.length ?? 0 }, html).some((one) => one.includes('class="tl '));
}

// Notes the language of each new output, and gives how many cells must run to renew the others.
function cellsToRun(model, code) {
  let count = 0;
  for (const [place, cell] of [...model.cells].entries()) {
    if (!hasLabels(cell)) continue;
    const noted = cell.getMetadata(MADE_IN);
    if (noted === code) continue;
    if (!noted || cell.executionState === "running") cell.setMetadata(MADE_IN, code);
    else count = place + 1;
  }
  return count;
}

// Gives a row for the bar, which is hidden until it is of use.
export function offerToRunAgain(app, panel, languages, makeButton) {
  const [row, words] = ["div", "span"].map((name) => document.createElement(name));
  const count = () => cellsToRun(panel.model, languages.current.code);
  const update = () => (row.hidden = panel.isDisposed || !count());
  const runAgain = async () => {
    await app.commands.execute("toollab:run-above", { count: count(), place: panel.content.activeCellIndex });
  };
  // Translators: name your own language.
  row.append(makeButton(() => ({ textContent: tr("Run again in English") }), runAgain), words);
  Object.assign(row, { className: "toollab-other-language", hidden: true });
  panel.context.ready.then(() => {
    panel.model.contentChanged.connect(update);
    inEachLanguage(() => {
      words.textContent = tr("This replaces the outputs that are in another language, and resets the steppers.");
      update();
    });
  });
  return row;
}
