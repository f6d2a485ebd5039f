package fairlead.manager.simulation;

/** Who makes a request. */
enum Actor {
    MANAGER,
    AGENT,
    PERSON,
    KUBERNETES;

    boolean isFairlead() {
        return this == MANAGER || this == AGENT;
    }
}
