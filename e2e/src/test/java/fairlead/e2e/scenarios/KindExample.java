package fairlead.e2e.scenarios;

import java.util.Set;

/** The example of each custom kind, and what the kind's own documentation leads one to expect of it. */
enum KindExample {
    JOB_SET("jobset", "driver=1 workers=4", "Completed"),
    PYTORCH("pytorchjob", "master=1 worker=2", "Succeeded"),
    TENSORFLOW("tfjob", "chief=1 worker=2", "Succeeded"),
    XGBOOST("xgboostjob", "master=1 worker=2", "Succeeded"),
    PADDLE("paddlejob", "worker=2", "Succeeded"),
    MXNET("mxjob", "scheduler=1 server=1 worker=2", "Succeeded"),
    JAX("jaxjob", "worker=2", "Succeeded"),
    MPI("mpijob", "launcher=1 worker=2", "Succeeded"),
    TRAIN_JOB("trainjob", "node=2", "Complete"),
    RAY_JOB("rayjob", "head=1 workers=2 submitter=1", "Complete"),
    RAY_CLUSTER("raycluster", "head=1 workers=2", ""),
    APP_WRAPPER("appwrapper", "bundle-0=2", "Succeeded"),
    VOLCANO("volcano-job", "leader=1 worker=2", "Completed");

    final String file;
    final String podSets;

    /** The {@link CustomJob#state} of success; empty for a kind that never ends. */
    final String success;

    KindExample(String file, String podSets, String success) {
        this.file = file;
        this.podSets = podSets;
        this.success = success;
    }

    Manifest manifest() {
        return Manifest.example(file);
    }

    boolean getsManagedBy() {
        return !Set.of(MXNET, JAX, VOLCANO).contains(this);
    }

    boolean staysSuspendedOnTheHub() {
        return Set.of(MXNET, JAX, TRAIN_JOB).contains(this);
    }
}
