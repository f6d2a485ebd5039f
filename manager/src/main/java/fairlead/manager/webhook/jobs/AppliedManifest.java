package fairlead.manager.webhook.jobs;

import static fairlead.manager.webhook.jobs.ManagedFields.APPLY;
import static fairlead.manager.webhook.jobs.ManagedFields.UPDATE;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Meta;
import java.util.Optional;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * What can be told of the manifest behind an update. A webhook sees only the resulting object, which is the same
 * whether {@code suspend: true} was applied again or was patched in to stop the job. Pure.
 *
 * @param suspends whether the manifest says {@code suspend: true}
 * @param suspendedBefore whether the job's previous manifest did
 * @param sameSpec whether its spec is known to equal that of the previous manifest
 */
public record AppliedManifest(boolean serverSide, boolean suspends, boolean suspendedBefore, boolean sameSpec) {
    public static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    private static final Set<String> CLIENT_SIDE = Set.of("kubectl-client-side-apply", "argocd-controller");
    private static final Set<String> HELM = Set.of("helm", "helm-controller");

    /**
     * Empty if the update is a patch or an edit. {@code writer} is the request's field manager. A manifest with the
     * mark of a held job was exported from the hub, so its {@code suspend} is Fairlead's and says nothing.
     */
    static Optional<AppliedManifest> behind(JobKind kind, String writer, JsonNode before, JsonNode job) {
        if (isServerSide(writer, before, job)) {
            return serverSide(kind, writer, before, job);
        }
        boolean said = lastWord(kind, before).orElse(false);
        Optional<JsonNode> manifest = lastApplied(job).filter(found -> isClientSide(writer, before));
        if (manifest.isPresent()) {
            boolean sameSpec = lastApplied(before)
                    .filter(previous ->
                            previous.path("spec").equals(manifest.get().path("spec")))
                    .isPresent();
            boolean exported = manifest.get().at("/metadata/annotations").has(Names.HELD_ANNOTATION);
            boolean suspends = exported ? said : kind.isSuspended(manifest.get());
            return Optional.of(new AppliedManifest(false, suspends, said, sameSpec));
        }
        // Helm 3 leaves no manifest on the object, and sends only what differs from it. Without a note, the job runs
        // on.
        return HELM.contains(writer) && kind.isSuspended(job) != kind.isSuspended(before)
                ? Optional.of(new AppliedManifest(
                        false, kind.isSuspended(job), lastWord(kind, before).orElse(true), false))
                : Optional.empty();
    }

    /** Whether the writer keeps no copy of its manifest on the job, so that only a note can tell what that said. */
    static boolean leavesNoCopy(String writer, JsonNode before, JsonNode job) {
        return HELM.contains(writer) || isServerSide(writer, before, job);
    }

    /** Whether the update is a whole manifest, which lacks the notes that Fairlead has put on the job. */
    static boolean isWhole(String writer, JsonNode before, JsonNode job) {
        return writer.equals("kubectl-replace") || isClientSide(writer, before) || leavesNoCopy(writer, before, job);
    }

    /** A tool may apply and patch under one name. A patch shows in the fields that it owns by updates. */
    private static boolean isServerSide(String writer, JsonNode before, JsonNode job) {
        JsonNode patched = ManagedFields.fieldsOf(job, writer, UPDATE);
        return !ManagedFields.fieldsOf(job, writer, APPLY).isMissingNode()
                && patched.equals(ManagedFields.fieldsOf(before, writer, UPDATE));
    }

    private static Optional<AppliedManifest> serverSide(JobKind kind, String writer, JsonNode before, JsonNode job) {
        String suspend = kind.description().suspend();
        JsonNode owned = ManagedFields.fieldsOf(job, writer, APPLY);
        JsonNode ownedBefore = ManagedFields.fieldsOf(before, writer, APPLY);
        boolean names = kind.canSuspend() && ManagedFields.include(owned, suspend);
        if (owned.at("/f:metadata/f:annotations").has("f:" + Names.HELD_ANNOTATION)) {
            return Optional.empty();
        }
        // Controllers and dashboards apply the one field that they mean to change.
        if (ManagedFields.countInSpec(owned) <= (names ? 1 : 0)) {
            return Optional.empty();
        }
        // Flux patches other owners away under the name that it applies with, and that says nothing about suspend.
        if (kind.isSuspended(job) == kind.isSuspended(before)
                && ManagedFields.haveChangedForOthers(writer, before, job)) {
            return Optional.empty();
        }
        Optional<Boolean> said = lastWord(kind, before);
        // A writer that has never named the field may be a second one, which leaves it to the first.
        boolean suspends =
                names ? kind.isSuspended(job) : said.orElse(false) && !ManagedFields.include(ownedBefore, suspend);
        // Nothing is noted on a job from before an upgrade. Stopping it by mistake would lose its work.
        return Optional.of(new AppliedManifest(true, suspends, said.orElse(!ownedBefore.isMissingNode()), false));
    }

    /** Other tools that apply as kubectl does are known by having written its annotation. */
    private static boolean isClientSide(String writer, JsonNode before) {
        return CLIENT_SIDE.contains(writer)
                || ManagedFields.fieldsOf(before, writer, UPDATE)
                        .at("/f:metadata/f:annotations")
                        .has("f:" + LAST_APPLIED);
    }

    private static Optional<Boolean> lastWord(JobKind kind, JsonNode job) {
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
