// The rows that the feed has sent, and how far they can be trusted.

export class Store {
  hub = '';
  /** By source: its state, namespace, message and asOf. */
  sources = {};
  /** Why the feed is down, or null. */
  loss = null;
  heardAt = 0;

  #tables = new Map();
  /** A fresh start fills these, so that the old rows stay on screen until it is complete. */
  #next = null;
  #lists = new Map();
  #skew = 0;

  apply(message) {
    if (message.reset) this.#next = new Map();
    const tables = this.#next ?? this.#tables;
    for (const [source, rows] of Object.entries(message.put)) {
      if (!tables.has(source)) tables.set(source, new Map());
      rows.forEach((row) => tables.get(source).set(row.key, row));
      this.#lists.delete(source);
    }
    for (const [source, keys] of Object.entries(message.drop)) {
      keys.forEach((key) => tables.get(source)?.delete(key));
      this.#lists.delete(source);
    }
    if (this.#next && message.more) return;
    if (this.#next) this.#lists.clear();
    this.#tables = tables;
    this.#next = null;
    this.#skew = message.now - Date.now();
    Object.assign(this, { hub: message.hub, sources: message.sources, heardAt: message.now, loss: null });
  }

  /** By the clock of the program, which may run on another machine. */
  now() {
    return Date.now() + this.#skew;
  }

  state(source) {
    return this.sources[source]?.state ?? 'loading';
  }

  /** False while an empty list would mean "unknown" rather than "none". */
  knows(source) {
    return this.state(source) === 'live' || this.sources[source]?.asOf > 0;
  }

  get(source, key) {
    return this.#tables.get(source)?.get(key);
  }

  /** The same array for as long as nothing changes, so that what is derived from it can be kept. */
  rows(source) {
    return this.#split(source).readable;
  }

  unreadable(source) {
    return this.#split(source).unreadable;
  }

  #split(source) {
    if (!this.#lists.has(source)) {
      const all = [...(this.#tables.get(source)?.values() ?? [])];
      const isReadable = (row) => row.unreadable === undefined;
      this.#lists.set(source, { readable: all.filter(isReadable), unreadable: all.filter((row) => !isReadable(row)) });
    }
    return this.#lists.get(source);
  }
}

/** Keeps the last result of a pure function. */
export function remembering(compute) {
  let last = null;
  return (...inputs) => {
    if (!last || inputs.some((input, index) => input !== last.inputs[index])) {
      last = { inputs, result: compute(...inputs) };
    }
    return last.result;
  };
}
