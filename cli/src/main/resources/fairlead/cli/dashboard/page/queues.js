// ClusterQueues by cohort, or LocalQueues for those who may see no more.

import { h } from './dom.js';
import { amount, byImportance, compare, count, label, ratio } from './format.js';
import { absence, badge, bar, condition, heading, showAll } from './parts.js';
import { view } from './place.js';

const ON_OVERVIEW = 4;

export function queues(store, brief) {
  const local = store.state('queues') === 'hidden';
  const source = local ? 'localQueues' : 'queues';
  const all = [...store.rows(source)].sort((a, b) => b.waiting - a.waiting || compare(a.key, b.key));
  const shown = (brief ? all.slice(0, ON_OVERVIEW) : all).sort((a, b) => compare(a.key, b.key));
  // Those in no cohort come last.
  const parents = [...new Set(shown.map((queue) => queue.parent))].sort((a, b) => !a - !b || compare(a, b));
  const group = (parent) => [
    local ? h('div.group', `In ClusterQueue ${parent}, whose quota is hidden from you`) : cohort(store, parent, brief),
    shown.filter((queue) => queue.parent === parent).map((queue) => row(queue, local, brief)),
  ];
  return [
    heading('Queues', local ? 'quota held' : 'held / nominal quota', showAll(all.length, shown.length, view('queues'))),
    h('div.card.queues', all.length > 0
      ? parents.map(group)
      : absence(store, source, 'No queues yet', 'Make a first one with “fairlead init”.')),
  ];
}

function cohort(store, name, brief) {
  if (!name) return h('div.group', 'In no cohort');
  const shared = (store.get('cohorts', name)?.quotas ?? [])
    .map((quota) => `${amount(quota.resource, quota.nominal)} ${label(quota.resource)} of ${quota.flavor}`);
  return h('div.group', 'Cohort ', h('b', lineage(store, name).join(' › ')),
    !brief && shared.length > 0 && `, which adds ${shared.join(', ')}`);
}

/** From the root down. A user can write a cycle, so each cohort is visited once. */
function lineage(store, name) {
  const path = [];
  for (let next = name; next && !path.includes(next); next = store.get('cohorts', next)?.parent) path.unshift(next);
  return path;
}

function row(queue, local, brief) {
  const filter = local ? { namespace: queue.namespace, queue: queue.name } : { clusterQueue: queue.name };
  const active = condition(queue, 'Active');
  const stopped = active?.status === 'False';
  const quotas = [...queue.quotas].sort((a, b) => byImportance(a.resource, b.resource));
  const flavors = new Set(quotas.map((quota) => quota.flavor));
  return h('article.queue',
    h('header',
      h('h3', h('a', { href: view('jobs', filter) }, queue.key), stopped && badge('Inactive', 'bad')),
      h('p.note', `${count(queue.admitted)} admitted · `,
        h('span', { class: queue.waiting > 0 ? 'warn' : '' }, `${count(queue.waiting)} waiting`))),
    h('div.quotas', (brief ? telling(quotas) : quotas)
      .map((quota) => (local ? held(quota) : meter(quota, !brief || flavors.size > 1, brief)))),
    stopped && h('p.trouble', active.message));
}

/** For a glance: the most important resource, and the fullest of the rest. */
function telling([first, ...rest]) {
  const fullness = (quota) => (quota.used > 0 ? quota.used / quota.nominal : 0);
  return [first, rest.sort((a, b) => compare(fullness(b), fullness(a)))[0]].filter(Boolean);
}

const held = (quota) => h('div.meter',
  h('span', h('b', label(quota.resource)), ' ', amount(quota.resource, quota.used)), h('span.note', quota.flavor));

function meter({ resource, flavor, nominal, used, borrowed, borrowingLimit, lendingLimit }, withFlavor, brief) {
  const notes = [
    withFlavor && flavor,
    !brief && borrowingLimit !== undefined && `may borrow ${amount(resource, borrowingLimit)}`,
    !brief && lendingLimit !== undefined && `lends up to ${amount(resource, lendingLimit)}`,
  ].filter(Boolean);
  return h('div.meter',
    h('span', h('b', label(resource)), ' ', ratio(resource, used, nominal)),
    borrowed > 0 ? h('span.borrowing', `${amount(resource, borrowed)} borrowed`) : h('span'),
    bar(Math.max(nominal, used), ['used', used - borrowed], ['borrowed', borrowed]),
    notes.length > 0 && h('span.note.wide', notes.join(' · ')));
}
