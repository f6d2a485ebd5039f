package fairlead.manager.webhook.rules;

import static fairlead.manager.webhook.rules.ManagedFields.APPLY;
import static fairlead.manager.webhook.rules.ManagedFields.UPDATE;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Meta;
import java.util.Optional;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * What can be inferred about the manifest behind an update. A webhook sees only the resulting object, which looks the
 * same whether {@code suspend: true} was reapplied or was patched in to stop the job.
 *
 * @param suspends whether the manifest says {@code suspend: true}
 * @param suspendedBefore whether the job's previous manifest said so too
 * @param sameSpec whether its spec is known to equal that of the previous manifest
 */
public record AppliedManifest(boolean serverSide, boolean suspends, boolean suspendedBefore, boolean sameSpec) {
    public static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    private static final Set<String> CLIENT_SIDE = Set.of("kubectl-client-side-apply", "argocd-controller");
    private static final Set<String> HELM = Set.of("helm", "helm-controller");

    /**
     * Empty if the update is a patch or an edit. {@code writer} is the request's field manager. A manifest that has the
     * held annotation was exported from the hub, so its {@code suspend} is Fairlead's and is ignored.
     */
    static Optional<AppliedManifest> behind(JobKind kind, String writer, JsonNode before, JsonNode job) {
        if (isServerSide(writer, before, job)) {
            return serverSide(kind, writer, before, job);
        }
        boolean previous = lastSuspend(kind, before).orElse(false);
        Optional<JsonNode> manifest = lastApplied(job).filter(found -> isClientSide(writer, before));
        if (manifest.isPresent()) {
            boolean sameSpec = lastApplied(before)
                    .filter(stored -> stored.path("spec").equals(manifest.get().path("spec")))
                    .isPresent();
            boolean exported = manifest.get().at("/metadata/annotations").has(Names.HELD_ANNOTATION);
            boolean suspends = exported ? previous : kind.isSuspended(manifest.get());
            return Optional.of(new AppliedManifest(false, suspends, previous, sameSpec));
        }
        // Helm 3 stores no manifest on the object and sends only differences. If no annotation records what the last
        // manifest said, assume a repeat, so that the job keeps running.
        return HELM.contains(writer) && kind.isSuspended(job) != kind.isSuspended(before)
                ? Optional.of(new AppliedManifest(
                        false, kind.isSuspended(job), lastSuspend(kind, before).orElse(true), false))
                : Optional.empty();
    }

    /** Whether the writer stores no last-applied manifest, so that Fairlead must record the manifest's suspend. */
    static boolean omitsLastApplied(String writer, JsonNode before, JsonNode job) {
        return HELM.contains(writer) || isServerSide(writer, before, job);
    }

    /** Whether the update comes from a whole manifest, which lacks the annotations that Fairlead has put on the job. */
    static boolean isWhole(String writer, JsonNode before, JsonNode job) {
        return writer.equals("kubectl-replace")
                || isClientSide(writer, before)
                || omitsLastApplied(writer, before, job);
    }

    /** A tool may apply and patch under one name. A patch changes the tool's Update entry in managedFields. */
    private static boolean isServerSide(String writer, JsonNode before, JsonNode job) {
        JsonNode patched = ManagedFields.fieldsOf(job, writer, UPDATE);
        return !ManagedFields.fieldsOf(job, writer, APPLY).isMissingNode()
                && patched.equals(ManagedFields.fieldsOf(before, writer, UPDATE));
    }

    private static Optional<AppliedManifest> serverSide(JobKind kind, String writer, JsonNode before, JsonNode job) {
        String suspend = kind.description().suspend();
        JsonNode owned = ManagedFields.fieldsOf(job, writer, APPLY);
        JsonNode ownedBefore = ManagedFields.fieldsOf(before, writer, APPLY);
        boolean ownsSuspend = kind.canSuspend() && ManagedFields.include(owned, suspend);
        if (owned.at("/f:metadata/f:annotations").has("f:" + Names.HELD_ANNOTATION)) {
            return Optional.empty();
        }
        // Controllers and dashboards apply the one field that they mean to change.
        if (ManagedFields.countInSpec(owned) <= (ownsSuspend ? 1 : 0)) {
            return Optional.empty();
        }
        // Flux removes other field managers with a patch under the name that it applies with. That is not a new
        // manifest.
        if (kind.isSuspended(job) == kind.isSuspended(before)
                && ManagedFields.haveChangedForOthers(writer, before, job)) {
            return Optional.empty();
        }
        Optional<Boolean> previous = lastSuspend(kind, before);
        // A writer that has never set suspend may be a second applier, which leaves that field to the first.
        boolean suspends = ownsSuspend
                ? kind.isSuspended(job)
                : previous.orElse(false) && !ManagedFields.include(ownedBefore, suspend);
        // An earlier release may have created the job without the annotation. Assume a repeat, since stopping the job
        // by mistake would lose its work.
        return Optional.of(new AppliedManifest(true, suspends, previous.orElse(!ownedBefore.isMissingNode()), false));
    }

    /** Other client-side appliers are recognised by owning kubectl's last-applied annotation. */
    private static boolean isClientSide(String writer, JsonNode before) {
        return CLIENT_SIDE.contains(writer)
                || ManagedFields.fieldsOf(before, writer, UPDATE)
                        .at("/f:metadata/f:annotations")
                        .has("f:" + LAST_APPLIED);
    }

    private static Optional<Boolean> lastSuspend(JobKind kind, JsonNode job) {
        return Optional.ofNullable(Meta.of(job).annotations().get(Names.MANIFEST_SUSPEND_ANNOTATION))
                .map(Boolean::parseBoolean)
                .or(() -> lastApplied(job).map(kind::isSuspended));
    }

    private static Optional<JsonNode> lastApplied(JsonNode job) {
        try {
            return Optional.ofNullable(Meta.of(job).annotations().get(LAST_APPLIED))
                    .map(Json.MAPPER::readTree);
        } catch (JacksonException notAManifest) {
            return Optional.empty();
        }
    }
}
