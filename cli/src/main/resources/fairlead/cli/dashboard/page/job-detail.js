// The sheet that shows the one job that is open.

import { Refusal, getJson } from './api.js';
import { byId, draw, h } from './dom.js';
import { explanation } from './explanation.js';
import { age, clockTime, count, plural, requests, sentence, sum } from './format.js';
import { badge, empty, entries, entry, jobBadge, part } from './parts.js';
import { amended, go, place } from './place.js';

/** The manager works an explanation out on request, so it cannot be watched. */
const EXPLAIN_EVERY_MS = 10000;
const RETRY_MS = 2000;
const CHECK_TONES = { Ready: 'good', Rejected: 'bad' };

const dialog = byId('detail');
let redraw;
let open = null;

/** An answer that is fetched again whenever its version changes, one request at a time. */
class Fetched {
  value = null;
  problem = '';
  #version;
  #busy = false;

  constructor(path) {
    this.path = path;
  }

  async keepAt(version) {
    if (this.#busy || version === this.#version) return;
    this.#busy = true;
    this.#version = version;
    try {
      this.value = await getJson(this.path);
      this.problem = '';
    } catch (error) {
      this.problem = error instanceof Refusal ? sentence(error.message) : 'The dashboard does not answer.';
    }
    this.#busy = false;
    redraw();
  }
}

export function startDetail(onChange) {
  redraw = onChange;
  dialog.addEventListener('close', () => !dialog.open && place().job && go(amended({ job: '' })));
  dialog.addEventListener('click', (event) => event.target === dialog && dialog.close());
}

export function drawDetail(store, key) {
  if (!key) {
    open = null;
    dialog.close();
    draw(dialog);
    return;
  }
  if (open?.key !== key) {
    open = { key, detail: new Fetched(`api/jobs/${key}`), explanation: new Fetched(`api/explanations/${key}`) };
  }
  const job = store.get('jobs', key);
  draw(dialog, h('div.sheet', job && job.unreadable === undefined ? sheet(store, job) : absent(store, key, job)));
  if (!dialog.open) dialog.showModal();
}

const title = (text, ...rest) => h('header', h('h2', { id: 'detail-title' }, text),
  h('span', rest[0]), h('a.close', { href: amended({ job: '' }) }, 'Close'), rest[1]);

function absent(store, key, job) {
  const why = job?.unreadable ?? 'It has been deleted, or is in a namespace that is not shown.';
  return [title(key), store.knows('jobs') ? empty('This job cannot be shown', why) : empty('Loading…', '')];
}

function sheet(store, job) {
  const now = store.now();
  const ended = job.state === 'Succeeded' || job.state === 'Failed';
  open.detail.keepAt(open.detail.problem ? Math.floor(now / RETRY_MS) : job.revision);
  if (!ended) open.explanation.keepAt(`${job.state} ${Math.floor(now / EXPLAIN_EVERY_MS)}`);
  const detail = open.detail.value;
  return [
    title(job.name, jobBadge(job.state), h('p.note', `${job.kind} in namespace ${job.namespace}`)),
    open.detail.problem && h('p.notice.bad', open.detail.problem),
    job.message && h('p.notice', { class: job.state === 'Failed' ? 'bad' : 'warn' }, job.message),
    detail && [
      facts(job, detail, now),
      !ended && explanation(open.explanation),
      part('Pods', entries(detail.podSets.map(podSet))),
      attempts(job, detail),
      detail.checks.length > 0 && part('Admission checks', entries(detail.checks
        .map((check) => entry(check.name, '', badge(check.state, CHECK_TONES[check.state] ?? 'warn'), check.message)))),
      detail.conditions.length > 0 && part('Conditions', entries(conditions(detail, now))),
    ],
  ];
}

function facts(job, detail, now) {
  const all = [
    ['Queue', [...new Set([job.queue, detail.clusterQueue])].filter(Boolean).join(' › ')],
    ['Cluster', job.cluster],
    ['Priority', detail.priorityClass ? `${detail.priorityClass} (${detail.priority})` : String(detail.priority)],
    ['Submitted', `${age(now - job.created)} ago`],
    ['Requests', requests(job.requests)],
    ['Workload', detail.workload],
  ];
  return h('dl.facts', all.map(([name, value]) => h('div', h('dt.note', name), h('dd', value || '–'))));
}

const podSet = (set) => entry(set.name, set.flavors.join(', '),
  h('span', `${plural(set.count, 'pod')} × ${requests(set.each) || 'no requests'}`));

/** A Workload keeps how often each cause ended an attempt, but not their order. */
function attempts(job, { evictions }) {
  const past = sum(evictions, (eviction) => eviction.count);
  const current = job.state === 'Waiting' ? 'Not started' : [job.state, job.cluster].filter(Boolean).join(' on ');
  return part('Attempts', entries([
    entry(`Attempt ${count(past + 1)}`, '', h('span', current)),
    evictions.map((each) => entry(each.reason, each.underlyingCause, h('span', `ended ${plural(each.count, 'attempt')}`))),
  ]));
}

function conditions(detail, now) {
  return [...detail.conditions].reverse().sort((a, b) => b.since - a.since).map((each) => entry(
    each.type,
    `${each.status} · ${each.reason}`,
    h('span.note', { title: clockTime(each.since) }, `${age(now - each.since)} ago`),
    each.message));
}
