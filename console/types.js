/**
 * The shapes of the API's answers, as far as the console reads them. docs/http.md has the rest.
 *
 * @typedef {{text: string, time: ?string, until: ?string, url: ?string, source: ?string, names: string[][],
 *   document: string}} Sentence
 * @typedef {Sentence & {score: number, matched: string[]}} FoundSentence
 * @typedef {{id: string, time: ?string, title: ?string, url: ?string, source: ?string, start: string}} ListedDocument
 * @typedef {ListedDocument & {text: ?string, facts: Fact[],
 *   mentions: {field: string, start: number, end: number, text: string, name: string, type: string}[]}} ReadDocument
 * @typedef {{confidence: number, names: string[], facts: Fact[]}} Chain
 * @typedef {{a: string, b: string}} Pair
 * @typedef {Pair & {id: string, kind: string, time: string, earliest: string, latest: string, score: number,
 *   before: ?string, after: ?string, before_sentences: Sentence[], after_sentences: Sentence[], verdict: ?string,
 *   direction: ?string, headline: ?Sentence, also: string[][], facts: (Pair & {relation: string, status: string})[]}} Drift
 * @typedef {Pair & {id: string, relation: string, confidence: number, status: string, from: ?string, until: ?string,
 *   documents: number, verdict: ?string, by_agent: boolean, history: {time: ?string, status: string}[],
 *   status_confidence: number, stage: ?string, began: ?string, ended: ?string, stake: ?number, role: ?string,
 *   amount: ?{value: number, currency: ?string, text: string},
 *   ended_by: ?(Pair & {relation: string, sentence: ?FactSentence}), sentences: FactSentence[], via?: Fact}} Fact
 * @typedef {Omit<Sentence, "names"> & {names: string[], stance: string}} FactSentence
 * @typedef {{relation: string, facts: number, labels: number, phrases: number, precision: ?number, needs: ?string,
 *   precision_interval: ?number[], starters: string[], symmetric: boolean, types: (?string)[], one_at_a_time: string}} Relation
 * @typedef {{number: number, wording: string, wordings: string[], types: (?string)[], pairs: number,
 *   sentences: Sentence[], starter: ?string}} SuggestedRelation
 * @typedef {{set: string, relation: string, example: string}} Starter
 * @typedef {{relation: string, phrase: string}} Phrase
 * @typedef {{name: string, type: string, mentions: number, documents: number, aliases: string[],
 *   identifiers: string[], joined: {spelling: string, reason: string}[]}} KnownName
 * @typedef {Record<string, Record<string, string>>} Correction Its kind, with the parameters that make it.
 * @typedef {Pair & {headline: ?Sentence, details: string[][]}} Story
 * @typedef {{title: string, summary: string, sections: {title: string, stories: Story[], more: number}[]}} Briefing
 * @typedef {Pair & {time: string, snippets: number, mix: Record<string, number>, changes: Drift[], tone: ?number}} Bucket
 * @typedef {Pair & {similarity: number, pattern: ?string, sentence: ?Sentence}} Neighbour
 * @typedef {{answer: string, similarity: number, pattern: ?string, sentence: ?Sentence}} Analogy
 * @typedef {Pair & {snippets: number, relation: ?string, pattern: ?string, sentence: ?Sentence}} Counterpart
 * @typedef {{pattern: string, count: number, cluster: ?number}} Cue
 * @typedef {Pair & {snippets: number, patterns: Cue[], sentences: Sentence[],
 *   relation: ?string, confidence: ?number, fits: ?boolean}} Explanation
 * @typedef {{cluster: number, size: number, pairs: number, patterns: string[], wordings: string[], examples: string[][],
 *   evidence: (Pair & {pattern: ?string, sentence: ?Sentence})[],
 *   ties: {cluster: number, pattern: string}[]}} Cluster
 * @typedef {Pair & {guess: ?string, confidence: ?number, sentences: Sentence[]}} Suggestion
 * @typedef {Pair & {relation: string, from?: ?string, until?: ?string}} Label
 * @typedef {{name: string, group: ?string, matches: Record<string, number>, exclude: string[], pair: ?string[]}} Watched
 * @typedef {{place: string, line: number, cause: string, record: string, time?: string}} Rejected
 * @typedef {{name: string, stored: number, rejected: number, succeeded: ?string, error: ?string,
 *   refusal: ?string, cost: ?string}} Health
 * @typedef {{documents: number, snippets: number, pairs: number, patterns: number, clusters: number, labels: number,
 *   learned: number, accuracy: ?number, rejected: number, epoch: number, generation: number, refitted: ?string,
 *   changed_since_refit: number, versions: number, lag: number, phrases: number, starters: number, watched: number,
 *   learning: boolean, erasures: number, discover: boolean, sources: Health[], warnings: string[],
 *   backlog: ?{seconds_left: ?number}}} Status
 *
 * One kind of search gives its form's fields, and its results once those are filled in.
 * @typedef {{title: string, hint: string, fields: import("./dom.js").Child[], results: (() => HTMLElement) | false}} Mode
 *
 * A view builds its content from the address's parameters. The signal aborts when it is left.
 * @typedef {(parameters: URLSearchParams, signal: AbortSignal) => Node[]} View
 */
export {};
