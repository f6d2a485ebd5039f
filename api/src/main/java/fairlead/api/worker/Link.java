package fairlead.api.worker;

import fairlead.api.kueue.ApiType;

/** How the manager reaches a worker: by an agent that dialled in, through a kubeconfig, or not at all. */
@ApiType
public enum Link {
    AGENT,
    KUBECONFIG,
    NONE
}
