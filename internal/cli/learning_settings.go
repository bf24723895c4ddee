package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

// settingFlags describes each limit of LearningSettings, by the name of its field with hyphens.
var settingFlags = []struct{ name, help string }{
	{"idle", "review an audience once it has had no active run for this `DURATION` (at first 5m)"},
	{"interval", "leave this `DURATION` between an audience's reviews (at first 1h)"},
	{"daily-attempts", "make at most `N` attempts for an audience in a UTC day (at first 3)"},
	{"timeout", "give up an attempt after this `DURATION` (at first 2m)"},
	{"batch-size", "review at most `N` experiences at once (at first 20)"},
	{"batch-bytes", "review at most `N` bytes at once (at first 49152)"},
	{"experience-bytes", "cut an experience to `N` bytes (at first 32768)"},
	{"max-pending", "drop an audience's oldest experiences beyond `N` (at first 100)"},
	{"max-failures", "set an experience aside after `N` failed reviews (at first 3)"},
	{"max-skills", "let an audience have `N` active skills (at first 20)"},
	{"skill-bytes", "let a skill have `N` bytes (at first 8192)"},
}

func settingField(flag string) protoreflect.FieldDescriptor {
	return (*pb.LearningSettings)(nil).ProtoReflect().Descriptor().Fields().ByTextName(strings.ReplaceAll(flag, "-", "_"))
}

func parseSetting(field protoreflect.FieldDescriptor, text string) (protoreflect.Value, error) {
	if field.Kind() == protoreflect.MessageKind {
		d, err := time.ParseDuration(text)
		return protoreflect.ValueOfMessage(durationpb.New(d).ProtoReflect()), err
	}
	n, err := strconv.ParseInt(text, 10, 32)
	return protoreflect.ValueOfInt32(int32(n)), errors.Unwrap(err)
}

// learningSettings makes a command that changes the settings that it is given, and the switch unless enabled is nil.
func (a *app) learningSettings(name, short string, enabled *bool) *cobra.Command {
	update := &pb.LearningSettings{Enabled: enabled}
	cmd := &cobra.Command{
		Use: name, Short: short, Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, s *session, _ []string) error {
			res, err := s.UpdateLearningSettings(ctx, &pb.UpdateLearningSettingsRequest{Settings: update})
			if err != nil {
				return err
			}
			if res.Settings.GetEnabled() && a.address == "" {
				a.err.Hint("Runs leave experiences, and a server reviews them:", a.command("serve"))
			}
			if a.json {
				return printJSON(res.Settings)
			}
			a.showSettings(res.Settings)
			return nil
		}),
	}
	if enabled != nil && !*enabled {
		return cmd
	}
	for _, flag := range settingFlags {
		cmd.Flags().Func(flag.name, flag.help, func(text string) error {
			value, err := parseSetting(settingField(flag.name), text)
			update.ProtoReflect().Set(settingField(flag.name), value)
			return err
		})
	}
	return cmd
}

func (a *app) showSettings(settings *pb.LearningSettings) {
	state := "off"
	if settings.GetEnabled() {
		state = "on"
	}
	var values []string
	for _, flag := range settingFlags {
		value := settings.ProtoReflect().Get(settingField(flag.name)).Interface()
		if message, ok := value.(protoreflect.Message); ok {
			value = message.Interface().(*durationpb.Duration).AsDuration()
		}
		values = append(values, fmt.Sprint(flag.name, "=", value))
	}
	a.out.Title("Learning is "+state, "")
	a.out.Field("settings", strings.Join(values, " "))
}
