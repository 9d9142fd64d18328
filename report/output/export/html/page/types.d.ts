// The data that html.c embeds. `total` and `self` have a figure for each metric.
// `totalMarks` and `selfMarks` have a digit for each. It and `callMarks` are places in `signs`.

type Unit = "nanoseconds" | "bytes" | "count";
type Pair = [string, string];

interface Metric { name: string; unit: Unit; counter: boolean }
interface Label { name: string; full?: string; location: string }

interface Totals { total: number[]; totalMarks?: string }
interface Costs extends Totals { label: number; self: number[]; selfMarks?: string; hooks?: number }

interface PathNode extends Costs {
  parent?: number;
  /** Its place in `functions`, unless that was left out. */
  fn?: number;
  /** How many nodes below it were left out. */
  folded?: number;
  timed?: number;
  min?: number;
  max?: number;
  p50?: number;
  p95?: number;
  p99?: number;
  tag?: string;
  records?: Pair[];
  moreRecords?: number;
}

interface Edge extends Totals { caller: number; callee: number; calls: number; callMarks?: number }

interface View extends Totals {
  name: string;
  nodes: PathNode[];
  functions: Costs[];
  edges: Edge[];
  foldedRoots: number;
  foldedNodes: number;
  hiddenFunctions: number;
  hiddenEdges: number;
}

interface Call {
  label: number;
  depth: number;
  start: number;
  wall: number;
  cpu: number;
  records?: Pair[];
}

interface Timeline {
  start: number;
  end: number;
  tracks: { name: string; calls: Call[] }[];
  hiddenCalls: number;
}

interface PageData {
  metrics: Metric[];
  signs: string[];
  labels: Label[];
  notes: string[];
  processes: Pair[][];
  hiddenProcesses: number;
  views: View[];
  hiddenThreads: number;
  timeline: Timeline;
}

// The page's own.

/** What d3-flame-graph draws. The root and the frames for folded paths have no node. */
interface Frame { name: string; value: number; children: Frame[]; node?: PathNode }

interface Column<Row> {
  title: string;
  text: (row: Row) => string;
  /** Makes it a column of figures, sorted by this. */
  value?: (row: Row) => number;
}

/** The exports of vendor/libraries.min.js. */
declare const d3: Record<"flamegraph" | "scaleLinear" | "select" | "zoom" | "zoomIdentity", any>;
