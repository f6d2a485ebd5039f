package fairlead.manager.scheduler;

/** What quota is counted in: one resource of one flavor. */
public record FlavorResource(String flavor, String resource) {}
