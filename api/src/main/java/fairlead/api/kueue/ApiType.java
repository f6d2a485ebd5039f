package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import tools.jackson.databind.EnumNamingStrategies;
import tools.jackson.databind.annotation.EnumNaming;

/**
 * Follows Kubernetes with any mapper: unknown fields are ignored, empty fields are left out, and an enum's constants are
 * spelled in CamelCase. Read such a record with {@code Json.read}, which turns an absent list or map into an empty one.
 *
 * <p>In the CRD, a field is required unless it is nullable, has a default, or is a list or a map. Conditions are keyed by
 * their type. The nested annotations say what a CRD schema can say and fabric8's annotations cannot.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@JacksonAnnotationsInside
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@EnumNaming(EnumNamingStrategies.UpperCamelCaseStrategy.class)
public @interface ApiType {

    /**
     * A map or an object that server-side apply replaces whole. Lists are atomic by default. Such a field takes one entry in
     * managedFields, which the API server decodes several times for each write.
     */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.RECORD_COMPONENT)
    @interface Atomic {}

    /** A list whose items are told apart by these fields, so that server-side apply merges it item by item. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.RECORD_COMPONENT)
    @interface KeyedBy {
        String[] value();
    }

    /** A list that is a set: the API server refuses a repeated item. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.RECORD_COMPONENT)
    @interface Unique {}

    /** The name of a Kubernetes object: a DNS subdomain of up to 253 characters. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface ObjectName {}

    /** A name of up to 63 lower-case letters, digits and hyphens. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface DnsLabel {}

    /** A time in RFC 3339 form, such as {@code 2025-01-31T12:00:00Z}. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Timestamp {}
}
