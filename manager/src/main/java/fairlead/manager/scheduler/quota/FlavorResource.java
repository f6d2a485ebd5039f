package fairlead.manager.scheduler.quota;

/** What quota is counted in: one resource of one flavor. */
public record FlavorResource(String flavor, String resource) {}
