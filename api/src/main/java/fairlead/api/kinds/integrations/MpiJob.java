package fairlead.api.kinds.integrations;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import java.util.List;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** The MPIJob of mpi-operator. Unlike in Kubeflow's other kinds, a Worker without {@code replicas} has no pods. */
final class MpiJob extends JobKind {

    MpiJob(KindDescription description) {
        super(description);
    }

    @Override
    public List<PodSetTemplate> findTemplates(JsonNode job, ReferencedObjects references) {
        return super.findTemplates(job, references).stream()
                .map(template -> template.name().equals("worker") && lacksReplicas(job, template)
                        ? template.withCount(0)
                        : template)
                .toList();
    }

    private static boolean lacksReplicas(JsonNode job, PodSetTemplate template) {
        return Json.isAbsent(job.at(JsonPointer.compile(template.path()).head()).path("replicas"));
    }
}
