package token

import (
	"math"
	"strings"
	"testing"
)

func TestEstimateIsNearTiktoken(t *testing.T) {
	reference, err := plain()
	if err != nil {
		t.Fatal(err)
	}
	const tolerance = 0.2
	for name, text := range map[string]string{
		"code": string(sourceText(t)),
		"prose": "The first review reads every transcript, and later ones read only what has changed. A subagent keeps " +
			"what it reads out of the main window, but it has to be told about the task, and its report comes back.\n",
		"JSON": `{"id":"msg_01XFDUDYJgAACzvnptvVoYEL","type":"message","role":"assistant","content":[{"type":"text",` +
			`"text":"Hello!"}],"stop_reason":"end_turn","usage":{"input_tokens":1234,"output_tokens":56}}` + "\n",
		"masking":  strings.Repeat("x", 400),
		"Chinese":  "第一次运行时会读取所有的记录，之后只读取发生变化的文件。如果找不到配置文件，程序将使用默认设置并显示一条警告。\n",
		"Japanese": "最初の実行ではすべての記録を読み込み、その後は変更されたファイルだけを読み込みます。設定が見つからない場合は警告を表示します。\n",
		"Korean":   "처음 실행할 때는 모든 기록을 읽고, 그다음부터는 바뀐 파일만 읽습니다. 설정 파일을 찾을 수 없으면 경고를 표시합니다.\n",
	} {
		// Repeated, each text is long enough to be sampled.
		for _, text := range []string{text, strings.Repeat(text, 37)} {
			got, want := Estimate([]byte(text)), len(reference.EncodeOrdinary(text))
			if math.Abs(float64(got-want)) > tolerance*float64(want) {
				t.Errorf("%d bytes of %s are estimated at %d tokens, and tiktoken-go counts %d", len(text), name, got, want)
			}
		}
	}
}

// A thinking block without tokens is taken for a hidden one.
func TestOnlyEmptyTextIsEstimatedAtNothing(t *testing.T) {
	for _, size := range []int{0, 1, samples * sampleBytes, samples*sampleBytes + 1, 100_000} {
		if got := Estimate([]byte(strings.Repeat("\n", size))); (got == 0) != (size == 0) {
			t.Errorf("%d line breaks are estimated at %d tokens", size, got)
		}
	}
}
