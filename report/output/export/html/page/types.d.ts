// The data that the C files embed, and then what data.js makes of it.

type Unit = "nanoseconds" | "bytes" | "count";
type Pair = [string, string];
/** A place in `lists`. The type is that of the list's items. */
type List<Item> = number & { item?: Item };

/** Null where nobody counted. From 2⁵³ up it is a string in the data, and then a bigint. */
type Figure = number | bigint | null;
/** A figure for each metric, and a digit for each that is a place in `signs`. Last zeros are cut. */
type RawFigures = [values: (number | string | null)[], marks: string];

interface Metric { name: string; unit: Unit; counter: boolean; waitPart?: string }

interface Label {
  name: string;
  full?: string;
  /** What tells it from overloads and other instances of its template. */
  hint?: string;
  location: string;
  file?: number;
  line?: number;
  tag?: string;
  /** With a tag: the label without it, which stands for the function. */
  fn?: number;
}

interface Records { records?: Pair[]; moreRecords?: number }

/** The cells of a diff's columns, and 1 if it rose beyond its noise, -1 if it fell, or 0. */
interface Change { cells: string[]; direction: number }

interface Extras extends Records {
  timed?: number;
  p50?: number;
  p95?: number;
  p99?: number;
  /** Of the first metric: a path's total, or a function's self figure. */
  spread?: [min: number | string, mean: number | string, max: number | string, slowest: string];
  change?: { self: Change; total: Change };
}

type RawCosts = [label: number, ...total: RawFigures, ...self: RawFigures, hooks: number];
type RawFunction = [...RawCosts, extras?: Extras];
/** `parent` is a place in the list plus one, and comes before its children. */
type RawNode = [...RawCosts, parent: number, min: number | null, max: number, extras?: Extras];
type RawEdge = [caller: number, callee: number, ...total: RawFigures,
  calls: number | string | null, callMarks: number];
type RawLine = [label: number, file: number, line: number, ...cost: RawFigures];

interface RawView {
  name: string;
  whole: RawFigures;
  functions: List<RawFunction>;
  nodes: List<RawNode>;
  edges?: List<RawEdge>;
  lines?: List<RawLine>;
}

/** `fn` is a label. `link` is a place in `links`, which has a node's place plus one, or 0. */
interface Link { fn?: number; link?: number; view?: number }

interface ReportRow extends Link {
  depth: number;
  cells?: string[];
  remark?: string;
  /** As in a Change. */
  direction?: number;
}

interface ReportTable {
  columns: { title: string; kind: "figure" | "name" | "text" }[];
  rows: ReportRow[];
  leftOut: number;
}

type Block = string | ReportTable;

interface TextReport { view: string; title: string; metric?: string | null; blocks: Block[] }

interface CallExtras extends Records { unfinished?: boolean }
type RawCall = [track: number, label: number, depth: number, start: number, wall: number,
  cpu: number, extras?: CallExtras];

interface Track { name: string; order: number; process: number; view?: number }
interface Gauge { name: string; unit: string; process: number }
interface Trace extends Link { call: RawCall; blocks: Block[] }

interface Timeline {
  start: number;
  end: number;
  tracks: List<Track>;
  gauges: List<Gauge>;
  calls: List<RawCall>;
  instants: List<[track: number, start: number, name: string, tag: string]>;
  readings: List<[gauge: number, start: number, value: string]>;
  /** The track, depth and time of one end, and then of the other. */
  arrows: List<[number, number, number, number, number, number]>;
  traces: List<Trace>;
  traceList: Block[];
}

interface PageData {
  lists: { leftOut: number; items: unknown[] }[];
  signs: string[];
  marksOfSum: number[][];
  /** Of a sum that lacks what was left out of the page. */
  marksOfLeftOut: number;
  metrics: Metric[];
  /** Whether a path's wait less its known parts means anything. */
  hasOtherWait?: boolean;
  spreadOver?: "ranks" | "threads";
  labels: List<Label>;
  files: List<string>;
  /** Line 0 says what is wrong with the file. */
  source?: List<[file: number, line: number, text: string]>;
  notes: List<string>;
  cutTexts: number;
  processes?: List<Pair[]>;
  reports: TextReport[];
  links: number[];
  views: RawView[];
  leftOutViews?: number;
  timeline?: Timeline;
  /** A diff's metrics are one metric after and before, and its views are its groups. */
  diff?: { metric: string; columns: string[]; verdict?: string; passes: boolean };
}

// The page's own.

interface Figures { values: Figure[]; marks: string }
interface Costs extends Extras { label: number; total: Figures; self: Figures; hooks: number }

interface PathNode extends Costs {
  parent: PathNode | null;
  children: PathNode[];
  outermost?: PathNode;
  min: number | null;
  max: number;
}

interface Edge { caller: number; callee: number; total: Figures; calls: Figure; callMarks: number }
interface LineCost { label: number; file: number; line: number; cost: Figures }

interface View {
  raw: RawView;
  whole: Figures;
  roots: PathNode[];
  nodes: PathNode[];
  /** By label. */
  functions: Map<number, Costs>;
  /** Each function's nodes, by its label. */
  pathsTo: Map<number, PathNode[]>;
}

/** A figure with its marks. */
interface Amount { value: Figure; marks: number }

interface Frame {
  /** A label, ROOT, or what is LEFT_OUT of the page or too NARROW to draw. */
  label: number;
  amount: Amount;
  parent: Frame | null;
  depth: number;
  /** What it stands for: a node, or in the inverted graph's first row a function. */
  costs?: Costs;
  /** In the inverted graph: the nodes whose self figures it sums, and each one's caller here. */
  sources?: [leaf: PathNode, caller: PathNode][];
  /** In the inverted graph: some of its function's paths are not in the page. */
  isPartial?: boolean;
  /** These two are filled in when they are first needed. The sizes are by metric. */
  children?: Frame[];
  sizes?: number[];
}

/** What the timeline draws. Only calls have a length. */
interface ChartItem extends CallExtras {
  pick: string;
  start: number;
  wall: number;
  cpu?: number;
  label?: number;
  track?: number;
  depth?: number;
  gauge?: number;
  name?: string;
  value?: string;
}

interface ChartRow {
  kind: "heading" | "calls" | "instants" | "gauge";
  title: string;
  items: ChartItem[];
  top: number;
  height: number;
  track?: number;
  depth?: number;
  /** Of a gauge: its lowest and highest value. */
  range?: number[];
}

interface Column<Row> {
  title: string;
  /** What the address calls it, if the title can change. */
  key?: string;
  kind: "figure" | "name" | "text";
  text: (row: Row) => string;
  /** Shown in place of the text. */
  cell?: (row: Row) => Node;
  /** Sorts by this, in place of the text. */
  value?: (row: Row) => Figure;
  /** From 0 to 1, drawn as a bar. */
  share?: (row: Row) => number;
}

interface TableSettings<Row> {
  columns: Column<Row>[];
  rows: () => Row[];
  /** Makes it sortable, and names its order in the address. */
  id?: string;
  /** The order at first: a column's key, then + or -. */
  order?: string;
  /** What selecting a row changes, or null if it cannot be selected. */
  select?: (row: Row) => Partial<State> | null;
  /** Goes with it, but need not hold for the row to count as selected. */
  alsoChanges?: (row: Row) => Partial<State>;
  /** What Enter or a double click does. */
  open?: (row: Row) => void;
  /** Only Enter or a click selects, as that replaces the table. */
  isMenu?: boolean;
  /** More come only on request. Without it, rows are added as the table is scrolled. */
  firstRows?: number;
  /** A row that heads those below it. */
  isHeading?: (row: Row) => boolean;
  /** A row that is one text. */
  remark?: (row: Row) => string | undefined;
}

/** A tab's content, made anew when the tab, thread, metric or style of names changes. */
interface Pane {
  /** Follows any other change of the state, or of the window's size. */
  update: () => void;
  /** What Enter does in the search box. */
  nextMatch?: () => void;
}

interface Tab {
  id: string;
  title: string;
  open: (content: HTMLElement) => Pane;
  hint: string;
  usesThread?: boolean;
  usesMetric?: boolean;
  /** Its content is the same whatever is chosen. */
  isFixed?: boolean;
  /** The metric that suits its rows in the graph. */
  metric?: string | null;
  /** The part of the state that "Reset zoom" clears. */
  zoom?: keyof State;
}

type State = Record<"tab" | "metric" | "thread" | "search" | "names" | "theme" | "sort" | "pick" |
  "zoom" | "callers" | "time" | "trace" | "part" | "line", string>;
