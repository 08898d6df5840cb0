/**
 * The shapes of the API's answers, as far as the console reads them. docs/http.md has the rest.
 *
 * @typedef {{text: string, time: ?string, until: ?string, url: ?string, source: ?string, names: string[][]}} Sentence
 * @typedef {{a: string, b: string}} Pair
 * @typedef {Pair & {id: string, kind: string, time: string, earliest: string, latest: string, score: number,
 *   before: ?string, after: ?string, before_sentences: Sentence[], after_sentences: Sentence[], verdict: ?string,
 *   direction: ?string, headline: ?Sentence, also: string[][], facts: (Pair & {relation: string, status: string})[]}} Drift
 * @typedef {Pair & {time: string, snippets: number, mix: Record<string, number>, changes: Drift[]}} Bucket
 * @typedef {Pair & {similarity: number, pattern: ?string, sentence: ?Sentence}} Neighbour
 * @typedef {{answer: string, similarity: number, pattern: ?string, sentence: ?Sentence}} Analogy
 * @typedef {Pair & {snippets: number, relation: ?string, pattern: ?string, sentence: ?Sentence}} Counterpart
 * @typedef {{pattern: string, count: number, cluster: ?number}} Cue
 * @typedef {Pair & {snippets: number, patterns: Cue[], sentences: Sentence[],
 *   relation: ?string, confidence: ?number, fits: ?boolean}} Explanation
 * @typedef {{cluster: number, size: number, pairs: number, patterns: string[], examples: string[][],
 *   ties: {cluster: number, pattern: string}[]}} Cluster
 * @typedef {Pair & {guess: ?string, confidence: ?number, sentences: Sentence[]}} Suggestion
 * @typedef {Pair & {relation: string, from?: ?string, until?: ?string}} Label
 * @typedef {{name: string, group: ?string, matches: Record<string, number>, exclude: string[], pair: ?string[]}} Watched
 * @typedef {{place: string, line: number, cause: string, record: string}} Rejected
 * @typedef {{name: string, stored: number, rejected: number, succeeded: ?string, error: ?string}} Health
 * @typedef {{documents: number, snippets: number, pairs: number, patterns: number, clusters: number, labels: number,
 *   learned: number, accuracy: ?number, rejected: number, epoch: number, generation: number, refitted: ?string,
 *   changed_since_refit: number, versions: number, lag: number, discover: boolean, sources: Health[], warnings: string[]}} Status
 *
 * A view builds its content from the address's parameters. The signal aborts when it is left.
 * @typedef {(parameters: URLSearchParams, signal: AbortSignal) => Node[]} View
 */
export {};
