package tree

import (
	"testing"

	"rules_offload/gazelle_ext/ruletables"
	"rules_offload/gazelle_ext/scan"
)

func TestEveryRowOfTheSuffixTableIsUnderstood(t *testing.T) {
	for name, row := range ruletables.Suffixes {
		_, known := scan.LanguageNamed(row.Language)
		if kind := KindOf("a." + name); !known || (kind != Other) != row.Claimed {
			t.Errorf(".%s: %+v gives the kind %d", name, row, kind)
		}
	}
}
