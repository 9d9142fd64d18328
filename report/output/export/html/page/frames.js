// The trees that the two graphs draw. A frame's children are made when they are first needed.

const ROOT = -1;
const LEFT_OUT = -2;
const NARROW = -3;

/** @param {Frame} frame */
function frameName({ label }) {
  return label >= 0 ? nameOf(label) : ["all", "[left out]", "[too narrow]"][ROOT - label];
}

/** @param {Frame} frame */
function widthOf(frame) {
  return Number(frame.amount.value);
}

/** The labels below the root, as the address has them. @param {Frame | PathNode} item */
function pathKey(item) {
  const path = ancestry(/** @type {Frame} */ (item));
  return path.map(({ label }) => label).filter((label) => label >= 0).join(".");
}

/** Gives each node the highest of its function on its path. @param {View} view */
function findOutermost(view) {
  /** By function, for those that are on the walk's path. @type {(PathNode | undefined)[]} */
  const open = [];
  const pending = view.roots.map((node) => ({ node, isLeft: false }));
  for (let step; (step = pending.pop());) {
    const { node, isLeft } = step;
    const fn = functionOf(node.label);
    if (isLeft) {
      open[fn] = undefined;
      continue;
    }
    if (!open[fn]) pending.push({ node, isLeft: true });
    node.outermost = open[fn] ??= node;
    for (const child of node.children) pending.push({ node: child, isLeft: false });
  }
}

class FrameTree {
  /** @param {View} view @param {number} metric @param {boolean} isInverted */
  constructor(view, metric, isInverted) {
    this.view = view;
    this.metric = metric;
    this.isInverted = isInverted;
    if (isInverted && !view.roots[0]?.outermost) findOutermost(view);
    /** @type {Frame} */
    this.root = { label: ROOT, amount: amountOf(view.whole, metric), parent: null, depth: 0 };
  }

  /** @param {Frame} parent @param {number} label @param {Amount} amount
   * @param {Partial<Frame>} more @returns {Frame} */
  static frame(parent, label, amount, more = {}) {
    return { label, amount, parent, depth: parent.depth + 1, ...more };
  }

  /** @param {Frame} frame */
  callees(frame) {
    const node = /** @type {PathNode | undefined} */ (frame.costs);
    const children = (node?.children ?? this.view.roots).map((costs) =>
      FrameTree.frame(frame, costs.label, amountOf(costs.total, this.metric), { costs }));
    return { children, own: node ? [amountOf(node.self, this.metric)] : [] };
  }

  /** Their figures are exact, even if some of their paths are not in the page. */
  selfByFunction() {
    const children = [...this.view.functions.values()].map((costs) =>
      FrameTree.frame(this.root, costs.label, amountOf(costs.self, this.metric), { costs }));
    return { children, own: [] };
  }

  /** @param {Frame} frame */
  callers(frame) {
    const selfOf = (/** @type {PathNode[]} */ [leaf]) => amountOf(leaf.self, this.metric);
    if (!frame.sources) {
      frame.sources = (this.view.pathsTo.get(frame.label) ?? []).map((leaf) => [leaf, leaf]);
      frame.isPartial = leftOutOf(this.view.raw.nodes) > 0 &&
        restOf(frame.amount, frame.sources.map(selfOf)).value > 0;
    }
    const { isPartial } = frame;
    /** @type {Map<number, [PathNode, PathNode][]>} */
    const groups = new Map();
    const own = [];
    // As in the terminal, a function that is on a path twice stands for its outermost call there.
    const repeats = ancestry(frame).filter(({ label }) => label === frame.label).length > 1;
    for (const [leaf, at] of frame.sources) {
      const { parent } = (repeats && at.outermost) || at;
      if (parent) addTo(groups, functionOf(parent.label), [leaf, parent]);
      else own.push(selfOf([leaf]));
    }
    const children = [...groups].map(([label, sources]) => FrameTree.frame(
      frame, label, sumAmounts(sources.map(selfOf), isPartial), { sources, isPartial }));
    return { children, own };
  }

  /** Widest first, and then one for all that the page had no room for. @param {Frame} frame */
  childrenOf(frame) {
    if (frame.children || frame.label < ROOT) return frame.children ?? [];
    const inverted = () => (frame.parent ? this.callers(frame) : this.selfByFunction());
    const { children, own } = this.isInverted ? inverted() : this.callees(frame);
    frame.children = children.filter(widthOf).sort((a, b) => widthOf(b) - widthOf(a));
    if (leftOutOf(this.view.raw.nodes) || leftOutOf(this.view.raw.functions)) {
      const { value } = restOf(frame.amount, [...own, ...children.map((child) => child.amount)]);
      const { marks } = sumAmounts([frame.amount]);
      if (value) frame.children.push(FrameTree.frame(frame, LEFT_OUT, { value, marks }));
    }
    return frame.children;
  }

  /** The frame at this path, or the nearest above it that this tree has. @param {string} key */
  nearest(key) {
    let frame = this.root;
    for (const label of numbersIn(key)) {
      const child = this.childrenOf(frame).find((each) => each.label === label);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  /** The paths that match the search and lie in no other that does, heaviest first. */
  matches() {
    if (this.isInverted) {
      const frames = this.childrenOf(this.root).filter(({ label }) => search.matches[label]);
      return frames.map(({ label, amount }) => ({ amount, key: () => String(label) }));
    }
    const found = [];
    for (const pending = [...this.view.roots]; pending.length;) {
      const node = /** @type {PathNode} */ (pending.pop());
      if (!sizeOf(node.total, this.metric)) continue;
      if (search.matches[node.label])
        found.push({ amount: amountOf(node.total, this.metric), key: () => pathKey(node) });
      else for (const child of node.children) pending.push(child);
    }
    return found.sort((a, b) => Number(b.amount.value) - Number(a.amount.value));
  }

  /** One function's total is known whole. A sum of several lacks the paths that were left out. */
  matchSum() {
    const { functions, raw } = this.view;
    const matching = [...search.matches.keys()].filter((label) => search.matches[label]);
    const only = new Set(matching.map(functionOf)).size === 1 && functions.get(matching[0]);
    if (only && !this.isInverted) return sumAmounts([amountOf(only.total, this.metric)]);
    const isPartial = leftOutOf(this.isInverted ? raw.functions : raw.nodes) > 0;
    return sumAmounts(this.matches().map(({ amount }) => amount), isPartial);
  }

  /** What its colour rests on: its totals, or if inverted its self figures.
   * @param {Frame} frame @param {number} metric */
  sizeIn(frame, metric) {
    const { costs, sources = [] } = frame;
    if (costs) return sizeOf(this.isInverted ? costs.self : costs.total, metric);
    const sizes = (frame.sizes ??= []);
    return (sizes[metric] ??= sources.reduce((sum, [leaf]) => sum + sizeOf(leaf.self, metric), 0));
  }
}

const frameTrees = cached((/** @type {string} */ key) => {
  const [thread, metric, isInverted] = numbersIn(key);
  return new FrameTree(viewAt(thread), metric, isInverted === 1);
});

/** @param {boolean} isInverted */
function currentFrames(isInverted) {
  return frameTrees([currentThread(), currentMetric(), Number(isInverted)].join("."));
}
