// Which jobs are listed, in what order, and what they add up to. No DOM.

import { compare, gpus } from './format.js';
import { remembering } from './store.js';

export const STATES = ['Running', 'Waiting', 'Stopping', 'Failed', 'Succeeded'];

const ORDERS = new Map([
  ['name', (job) => job.name],
  ['state', (job) => STATES.indexOf(job.state)],
  ['queue', (job) => job.queue],
  ['cluster', (job) => job.cluster],
  ['gpus', (job) => -gpus(job.requests)],
  ['age', (job) => -job.created],
]);

/** Reads the sort parameter, where a leading minus reverses the order. */
export function order(parameter = '') {
  const column = parameter.replace(/^-/, '');
  return { column: ORDERS.has(column) ? column : 'age', reversed: parameter.startsWith('-') };
}

/** The jobs that the address selects, and how many each state would. */
export function select(store, { q = '', namespace, queue, clusterQueue, cluster, state, sort }) {
  const matching = filtered(sorted(store.rows('jobs'), sort), store.rows('localQueues'), q, namespace, queue, clusterQueue, cluster);
  return byState(matching, state);
}

export const tally = remembering((jobs) => {
  const none = () => ({ jobs: 0, pods: 0, gpus: 0, oldest: Infinity });
  const result = { running: none(), waiting: none(), byCluster: new Map() };
  for (const job of jobs) {
    if (job.state === 'Succeeded' || job.state === 'Failed') continue;
    result.byCluster.set(job.cluster, (result.byCluster.get(job.cluster) ?? 0) + 1);
    if (job.state === 'Stopping') continue;
    const total = job.state === 'Waiting' ? result.waiting : result.running;
    total.jobs++;
    total.pods += job.pods;
    total.gpus += gpus(job.requests);
    total.oldest = Math.min(total.oldest, job.created);
  }
  return result;
});

/** The values that each filter offers. */
export const choices = remembering((jobs, localQueues) => {
  const distinct = (rows, field) => [...new Set(rows.map((row) => row[field]))].filter(Boolean).sort();
  return {
    namespace: distinct(jobs, 'namespace'),
    queue: distinct(jobs, 'queue'),
    clusterQueue: distinct(localQueues, 'parent'),
    cluster: distinct(jobs, 'cluster'),
  };
});

const sorted = remembering((jobs, parameter) => {
  const { column, reversed } = order(parameter);
  const rank = ORDERS.get(column);
  return jobs
    .map((job) => [rank(job), job])
    .sort(([a, one], [b, other]) => (reversed ? -1 : 1) * compare(a, b) || compare(one.key, other.key))
    .map(([, job]) => job);
});

const filtered = remembering((jobs, localQueues, text, namespace, queue, clusterQueue, cluster) => {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const feeders = new Set(localQueues.filter((each) => each.parent === clusterQueue).map((each) => each.key));
  return jobs.filter((job) => (!namespace || job.namespace === namespace)
    && (!queue || job.queue === queue)
    && (!clusterQueue || feeders.has(`${job.namespace}/${job.queue}`))
    && (!cluster || job.cluster === cluster)
    && words.every((word) => searchable(job).includes(word)));
});

const byState = remembering((jobs, state) => {
  const counts = new Map();
  jobs.forEach((job) => counts.set(job.state, (counts.get(job.state) ?? 0) + 1));
  return { jobs: state ? jobs.filter((job) => job.state === state) : jobs, total: jobs.length, counts };
});

function searchable(job) {
  job.text ??= [job.key, `${job.kind}/${job.name}`, job.queue, job.state, job.cluster, job.message].join(' ').toLowerCase();
  return job.text;
}
