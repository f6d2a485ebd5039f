package fairlead.api.kinds;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The AppWrapper: several objects as one workload. Its controller injects what {@code podSetInfos} holds. */
final class AppWrapper extends JobKind {
    AppWrapper(KindDescription description) {
        super(description);
    }

    @Override
    public List<Component> components(JsonNode job) {
        return wrapped(job).stream().map(WrappedComponent::toComponent).toList();
    }

    @Override
    List<Template> findTemplates(JsonNode job, References references) {
        List<Template> templates = new ArrayList<>();
        for (WrappedComponent component : wrapped(job)) {
            int position = 0;
            for (Template found : component.podSets()) {
                // What the author put in podSetInfos reaches the pods too.
                JsonNode info = job.at(component.path() + "/podSetInfos").path(position++);
                Json.read(info, Injection.class).addTo(Injection.Site.ofTemplate(found.pod()));
                String name = Template.label(ObjectKey.of(job).name() + "-" + templates.size());
                templates.add(new Template(name, found.count(), found.pod(), found.path()));
            }
        }
        return templates;
    }

    @Override
    Optional<Injection.Site> site(ObjectNode job, String podSet) {
        List<String> names =
                findTemplates(job, References.NONE).stream().map(Template::name).toList();
        int position = names.indexOf(podSet);
        for (WrappedComponent component : wrapped(job)) {
            int injectable = component.injectable();
            if (position >= 0 && position < injectable) {
                // The controller wants one entry for each of the component's pod sets, or none.
                ArrayNode infos = job.withArray(component.path() + "/podSetInfos");
                while (infos.size() < injectable) {
                    infos.addObject();
                }
                ObjectNode info = job.withObject(component.path() + "/podSetInfos/" + position);
                return Optional.of(new Injection.Site(info, info));
            }
            position -= component.podSets().size();
        }
        return Optional.empty();
    }

    @Override
    void dropEmptySites(ObjectNode job) {
        for (JsonNode component : job.at("/spec/components")) {
            if (component instanceof ObjectNode object
                    && object.path("podSetInfos").valueStream().allMatch(JsonNode::isEmpty)) {
                object.remove("podSetInfos");
            }
        }
    }

    private static List<WrappedComponent> wrapped(JsonNode job) {
        return IntStream.range(0, job.at("/spec/components").size())
                .mapToObj(i -> new WrappedComponent(job, "/spec/components/" + i))
                .toList();
    }
}
