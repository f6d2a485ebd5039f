package fairlead.api.kueue.v1beta1;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.DATE;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.workload.WorkloadValidation;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("A job as the queues see it: its pods, its priority and its admission.")
@Group(Kueue.GROUP)
@Version(value = Kueue.V1BETA1, storage = false, deprecated = true)
@ShortNames({"kwl", "kueueworkload", "kueueworkloads"})
@AdditionalPrinterColumn(name = "Queue", jsonPath = ".spec.queueName")
@AdditionalPrinterColumn(name = "Reserved in", jsonPath = ".status.admission.clusterQueue")
@AdditionalPrinterColumn(name = "Admitted", jsonPath = ".status.conditions[?(@.type=='Admitted')].status")
@AdditionalPrinterColumn(name = "Finished", jsonPath = ".status.conditions[?(@.type=='Finished')].status")
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@ValidationRule(
        value = WorkloadValidation.EVERY_POD_SET_IS_ASSIGNED,
        message = "a workload that holds quota needs one podSetAssignment for each pod set")
@ValidationRule(
        value = WorkloadValidation.HELD_QUOTA
                + " && has(oldSelf.spec.priorityClassSource) && has(self.spec.priorityClassSource)"
                + " ? oldSelf.spec.priorityClassSource == self.spec.priorityClassSource : true",
        message = "priorityClassSource cannot change while the workload holds quota; deactivate it first")
@ValidationRule(
        value = WorkloadValidation.HELD_QUOTA
                + " && has(oldSelf.spec.priorityClassSource) && has(self.spec.priorityClassSource)"
                + " && self.spec.priorityClassSource != 'kueue.x-k8s.io/workloadpriorityclass'"
                + " && has(oldSelf.spec.priorityClassName) && has(self.spec.priorityClassName)"
                + " ? oldSelf.spec.priorityClassName == self.spec.priorityClassName : true",
        message = "a PriorityClass cannot be swapped while the workload holds quota; deactivate it first")
@ValidationRule(
        value = WorkloadValidation.QUEUE_IS_FIXED,
        message = "queueName cannot change while the workload holds quota; deactivate it first")
@ValidationRule(
        value = WorkloadValidation.TIME_LIMIT_IS_FIXED,
        message = "maximumExecutionTimeSeconds cannot change while the workload is admitted; deactivate it first")
@ApiType
public final class Workload extends CustomResource<WorkloadSpec, WorkloadStatus> implements Namespaced {
    private static final long serialVersionUID = 1L;
}
