// Package telemetry exports OpenTelemetry traces and metrics, as the standard variables say. What
// it exports is all in [Outcome], whose words are sb's or the operator's: there is no argument,
// SQL, row or person in it. Begin with [Start].
package telemetry

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/contrib/exporters/autoexport"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"sb/lib/cli"
)

// An Exporter measures requests. It is safe for concurrent use.
type Exporter struct {
	tracer   trace.Tracer
	duration metric.Float64Histogram
	active   metric.Int64UpDownCounter
	stops    []func(context.Context) error
}

// durationBuckets are in seconds.
var durationBuckets = []float64{0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60}

// Start exports the signals that a variable gives a destination for. Queued returns how many
// queries wait for a connection. Failures to export go to logf.
func Start(ctx context.Context, queued func() int64, logf func(format string, a ...any)) (*Exporter, error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logf("telemetry: %v", err) }))
	service, err := resource.New(ctx, resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "sb"), attribute.String("service.version", cli.Version())), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	e, tracers, meters := &Exporter{}, otel.GetTracerProvider(), otel.GetMeterProvider()
	if wanted("TRACES") {
		exporter, err := autoexport.NewSpanExporter(ctx)
		if err != nil {
			return nil, err
		}
		provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
		tracers, e.stops = provider, append(e.stops, provider.Shutdown)
	}
	if wanted("METRICS") {
		reader, err := autoexport.NewMetricReader(ctx)
		if err != nil {
			return nil, err
		}
		provider := sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader), sdkmetric.WithResource(service))
		meters, e.stops = provider, append(e.stops, provider.Shutdown)
	}
	e.tracer = tracers.Tracer("sb")
	e.duration, err = meters.Meter("sb").Float64Histogram("mcp.server.operation.duration", metric.WithUnit("s"),
		metric.WithDescription("The time from a request's arrival to its reply."), metric.WithExplicitBucketBoundaries(durationBuckets...))
	if err != nil {
		return nil, err
	}
	_, err = meters.Meter("sb").Int64ObservableUpDownCounter("db.client.connection.pending_requests", metric.WithUnit("{request}"),
		metric.WithDescription("The queries that wait for a connection to the database."),
		metric.WithInt64Callback(func(_ context.Context, o metric.Int64Observer) error {
			o.Observe(queued())
			return nil
		}))
	if err != nil {
		return nil, err
	}
	e.active, err = meters.Meter("sb").Int64UpDownCounter("http.server.active_requests", metric.WithUnit("{request}"),
		metric.WithDescription("The requests that are waiting or being worked on."))
	return e, err
}

// wanted reports whether a variable names a destination for a signal. The SDK's default would be
// to send to this machine, unasked.
func wanted(signal string) bool {
	named := os.Getenv("OTEL_"+signal+"_EXPORTER") + os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT") + os.Getenv("OTEL_EXPORTER_OTLP_"+signal+"_ENDPOINT")
	return named != "" && !strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true")
}

// Stop sends what is left.
func (e *Exporter) Stop(ctx context.Context) (err error) {
	for _, stop := range e.stops {
		err = errors.Join(err, stop(ctx))
	}
	return err
}

// An Outcome is how a request ended. No field may hold text that a caller chose.
type Outcome struct {
	Method, Tool, Role string
	HTTPStatus         int
	// Status is the envelope's. ErrorType is its kind of error, or else why the request was turned away.
	Status, ErrorType string
}

// Begin starts to measure a request, within the trace that its traceparent header names.
func (e *Exporter) Begin(r *http.Request) (end func(Outcome)) {
	if len(e.stops) == 0 {
		return func(Outcome) {}
	}
	began := time.Now()
	// Without tracestate, which is the caller's text.
	ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.MapCarrier{"traceparent": r.Header.Get("Traceparent")})
	ctx, span := e.tracer.Start(ctx, "mcp", trace.WithSpanKind(trace.SpanKindServer))
	e.active.Add(ctx, 1)
	return func(o Outcome) {
		attributes := o.attributes()
		e.active.Add(ctx, -1)
		e.duration.Record(ctx, time.Since(began).Seconds(), metric.WithAttributes(attributes...))
		if o.Method != "" {
			span.SetName(strings.TrimSpace(o.Method + " " + o.Tool))
		}
		if o.ErrorType != "" {
			span.SetStatus(codes.Error, "")
		}
		span.SetAttributes(attributes...)
		span.End()
	}
}

func (o Outcome) attributes() []attribute.KeyValue {
	attributes := []attribute.KeyValue{attribute.Int("http.response.status_code", o.HTTPStatus)}
	for key, value := range map[string]string{
		"mcp.method.name": o.Method, "gen_ai.tool.name": o.Tool, "sb.role": o.Role, "sb.status": o.Status, "error.type": o.ErrorType,
	} {
		if value != "" {
			attributes = append(attributes, attribute.String(key, value))
		}
	}
	return attributes
}
