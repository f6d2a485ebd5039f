package fairlead.api.worker;

import com.fasterxml.jackson.annotation.JsonProperty;

/** How the manager reaches a worker: by an agent that dialled in, through a kubeconfig, or not at all. */
public enum Link {
    @JsonProperty("Agent")
    AGENT,
    @JsonProperty("Kubeconfig")
    KUBECONFIG,
    @JsonProperty("None")
    NONE
}
