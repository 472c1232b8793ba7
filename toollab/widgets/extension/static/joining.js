// Joins two versions of a notebook, cell by cell, given the one that both began from.

export const text = (lines) => [lines ?? ""].flat().join("");
const shownBy = ({ data = {}, ...rest }) => text(data["text/html"] ?? data["text/plain"] ?? rest.text ?? rest.evalue);
export const outputOf = (cell) => (cell.outputs ?? []).map(shownBy).join("");

const typedIn = (cell) => `${cell.cell_type} ${text(cell.source)}`;
const settingsOf = ({ metadata }) => JSON.stringify({ ...metadata, trusted: undefined });
const widgetIn = (cell) => JSON.stringify(cell.outputs ?? []).match(/"model_id":"\w+"/)?.[0];
const byId = ({ cells }) => new Map(cells.map((cell) => [cell.id, cell]));
const isSame = (one, other) => !!one && !!other && [typedIn, outputOf].every((of) => of(one) === of(other));

// That of the version which added, moved or deleted cells, with the other's cells put among them.
function orderOf(base, mine, theirs) {
  const [before, ...both] = [base, mine, theirs].map((cells) => [...cells.keys()]);
  const [order, others] = `${both[0]}` === `${before}` ? both.reverse() : both;
  for (const [place, id] of others.entries()) {
    if (!order.includes(id)) order.splice(order.indexOf(others[place - 1]) + 1, 0, id);
  }
  return order;
}

// A cell that one version deleted is gone, unless the other has changed it.
function joinedCell(base, mine, theirs) {
  if (!mine || !theirs) return isSame(base, mine ?? theirs) ? [] : [mine ?? theirs];
  const newer = (of) => (base && of(mine) === of(base) && of(theirs) !== of(base) ? theirs : mine);
  const cell = { ...newer(typedIn), metadata: { ...newer(settingsOf).metadata } };
  const { outputs = [], execution_count = null, metadata } = newer(outputOf);
  if (cell.cell_type !== "code") return [cell];
  return [{ ...cell, outputs, execution_count, metadata: { ...cell.metadata, trusted: !!metadata.trusted } }];
}

// Where both changed one thing, `mine` stands.
export function joined(...notebooks) {
  const [base, mine, theirs] = notebooks.map(byId);
  const cells = orderOf(base, mine, theirs).flatMap((id) => joinedCell(base.get(id), mine.get(id), theirs.get(id)));
  const [before, ours, other] = notebooks;
  return { ...ours, cells, metadata: (settingsOf(ours) === settingsOf(before) ? other : ours).metadata };
}

// Whether `result` lacks something that was typed or shown in `version` since it was `base`.
export function dropsWork(base, version, result) {
  const [before, after] = [byId(base), byId(result)];
  return version.cells.some((cell) => {
    const isNew = (of) => [before, after].every((cells) => !cells.has(cell.id) || of(cells.get(cell.id)) !== of(cell));
    // Two tabs on one kernel show the same widget, and one may be a step behind.
    const isShared = widgetIn(cell) && widgetIn(cell) === widgetIn(after.get(cell.id) ?? {});
    return (text(cell.source) && isNew(typedIn)) || (outputOf(cell) && isNew(outputOf) && !isShared);
  });
}

// Changes only what differs, so that the cursor and the other cells' widgets stay.
export function showInPlace(model, { cells, metadata }) {
  const [shared, shown] = [model.sharedModel, byId(model.toJSON())];
  const isFor = (one) => (other) => one.id === other.id && one.cell_type === other.cell_type;
  for (const [place, cell] of [...shared.cells.entries()].reverse()) {
    if (!cells.some(isFor(cell))) shared.deleteCell(place);
  }
  for (const [place, cell] of cells.entries()) {
    const from = shared.cells.findIndex(isFor(cell));
    if (from < 0) shared.insertCell(place, cell);
    else if (from !== place) shared.moveCell(from, place);
    if (from >= 0) change(model.cells.get(place), shown.get(cell.id), cell);
  }
  if (settingsOf(model) !== settingsOf({ metadata })) shared.setMetadata(metadata);
}

function change(model, before, after) {
  const shared = model.sharedModel;
  if (settingsOf(before) !== settingsOf(after)) shared.setMetadata(after.metadata);
  if (typedIn(before) !== typedIn(after)) {
    shared.setAttachments?.(after.attachments);
    shared.setSource(text(after.source));
  }
  if (outputOf(before) !== outputOf(after)) {
    model.outputs.clear(); // first, so that trust never passes from one output to another
    model.trusted = after.metadata.trusted;
    model.outputs.fromJSON(after.outputs);
    model.executionCount = after.execution_count;
  }
}
