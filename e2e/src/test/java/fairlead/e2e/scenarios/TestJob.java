package fairlead.e2e.scenarios;

import fairlead.api.Names;
import fairlead.e2e.backend.Backend;
import fairlead.e2e.backend.RealPods;
import fairlead.e2e.cluster.PodScript;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.util.Map;
import java.util.function.Consumer;

/** A Job for a tenant's queue. By default it has one small pod that runs until the test ends it. */
final class TestJob {
    private final Job job;

    private TestJob(String name) {
        job = new JobBuilder()
                .withNewMetadata()
                .withName(name)
                .addToLabels(Names.QUEUE_LABEL, Tenant.QUEUE)
                .endMetadata()
                .withNewSpec()
                .withNewTemplate()
                .withNewMetadata()
                .addToAnnotations(PodScript.RUN_FOR, PodScript.FOREVER)
                .endMetadata()
                .withNewSpec()
                .withRestartPolicy("Never")
                .addToContainers(container("main", "cpu", Backend.current().cpu(1)))
                .endSpec()
                .endTemplate()
                .endSpec()
                .build();
    }

    static TestJob job(String name) {
        return new TestJob(name);
    }

    static Container container(String name, String resource, String amount) {
        return new ContainerBuilder()
                .withName(name)
                .withImage("busybox")
                .withNewResources()
                .addToLimits(resource, new Quantity(amount))
                .endResources()
                .build();
    }

    TestJob runningFor(String duration) {
        return with(
                it -> it.getSpec().getTemplate().getMetadata().getAnnotations().put(PodScript.RUN_FOR, duration));
    }

    TestJob brief() {
        return runningFor("0s");
    }

    TestJob failing() {
        job.getSpec().setBackoffLimit(0);
        job.getSpec().getTemplate().getMetadata().getAnnotations().put(PodScript.EXIT_CODE, "1");
        return brief();
    }

    TestJob pods(int count) {
        job.getSpec().setParallelism(count);
        job.getSpec().setCompletions(count);
        return this;
    }

    TestJob needing(String resource, String amount) {
        return withPod(
                pod -> pod.getContainers().get(0).getResources().getLimits().put(resource, new Quantity(amount)));
    }

    TestJob gpus(int count) {
        return needing("nvidia.com/gpu", Integer.toString(count));
    }

    TestJob selecting(String label, String value) {
        return withPod(pod -> pod.setNodeSelector(Map.of(label, value)));
    }

    TestJob labelled(String key, String value) {
        return with(it -> it.getMetadata().getLabels().put(key, value));
    }

    TestJob annotated(String key, String value) {
        return with(it -> it.getMetadata().getAnnotations().put(key, value));
    }

    /** Its copy goes as soon as the hub has its result. */
    TestJob notKept() {
        return annotated(Names.KEEP_FINISHED_ANNOTATION, "0s");
    }

    TestJob withPod(Consumer<PodSpec> change) {
        return with(it -> change.accept(it.getSpec().getTemplate().getSpec()));
    }

    TestJob with(Consumer<Job> change) {
        change.accept(job);
        return this;
    }

    Job build() {
        Backend backend = Backend.current();
        if (backend == Backend.SANDBOX) {
            return job;
        }
        Job real = job.edit().build();
        PodTemplateSpec template = real.getSpec().getTemplate();
        template.setSpec(RealPods.of(template.getSpec(), backend.jobImage()));
        return real;
    }
}
