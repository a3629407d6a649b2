package scan

import (
	"reflect"
	"testing"
)

func TestVersionMacros(t *testing.T) {
	for _, condition := range []string{
		"CUDA_VERSION == 13020 && CUDART_VERSION == 13020",
		"__CUDACC_VER_MAJOR__ == 13 && __CUDACC_VER_MINOR__ == 2",
		"HIP_VERSION == 70100000 && HIP_VERSION_MAJOR == 7 && HIP_VERSION_MINOR == 1",
	} {
		s := New(func(*Include) *File { return nil }, Versions{CUDA: []string{"13.2"}, ROCm: "7.1"})
		f, err := s.Lex("a.cu", []byte("#if "+condition+"\n#include <chosen>\n#else\n#include <other>\n#endif"))
		if err != nil {
			t.Fatal(err)
		}
		if u, err := s.Translate(f, CUDA, nil); err != nil || len(u.Includes) != 1 || u.Includes[0].Path != "chosen" || len(u.Optional) != 1 {
			t.Errorf("%s: got %+v and %v", condition, u, err)
		}
	}
}

// A field that merge forgot would lose what only a later release has.
func TestMergeTakesEveryField(t *testing.T) {
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Bool:
			v.SetBool(true)
		case reflect.String:
			v.SetString("x")
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		case reflect.Array:
			for i := range v.Len() {
				fill(v.Index(i))
			}
		default:
			t.Fatalf("teach this test and merge about %s", v.Type())
		}
	}
	var got, full Unit
	for i, fields := 0, reflect.ValueOf(&full).Elem(); i < fields.NumField(); i++ {
		if fields.Field(i).CanSet() {
			fill(fields.Field(i))
		}
	}
	got.merge(&full)
	if full.Stops = nil; !reflect.DeepEqual(got, full) {
		t.Errorf("got %+v\nwant %+v", got, full)
	}
}
