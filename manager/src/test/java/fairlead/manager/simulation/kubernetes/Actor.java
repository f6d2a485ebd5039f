package fairlead.manager.simulation.kubernetes;

/** Who makes a request. */
public enum Actor {
    MANAGER,
    AGENT,
    PERSON,
    KUBERNETES;

    public boolean isFairlead() {
        return this == MANAGER || this == AGENT;
    }
}
