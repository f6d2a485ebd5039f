package fairlead.api.kueue.queue;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Whether a queue is paused, and what then becomes of its admitted workloads. */
public enum StopPolicy {
    @JsonProperty("None")
    NONE,
    @JsonProperty("Hold")
    HOLD,
    @JsonProperty("HoldAndDrain")
    HOLD_AND_DRAIN
}
