package fairlead.cli.dashboard;

/**
 * Where jobs and LocalQueues are looked for.
 *
 * @param only true for {@code namespace} alone; false for all of them, or that one if the caller may not list all
 */
record NamespaceScope(String namespace, boolean only) {}
