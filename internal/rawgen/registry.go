package main

import (
	"encoding/xml"
	"errors"
	"html"
	"regexp"
	"strings"
)

type registry struct {
	Types []struct {
		decl
		Category string `xml:"category,attr"`
		Struct   string `xml:"name,attr"`
		Members  []decl `xml:"member"`
	} `xml:"types>type"`
	Groups []struct {
		Name  string `xml:"name,attr"`
		Type  string `xml:"type,attr"`
		Enums []enum `xml:"enum"`
	} `xml:"enums"`
	Commands   []command `xml:"commands>command"`
	Features   []feature `xml:"feature"`
	Extensions []feature `xml:"extensions>extension"`
}

// A decl is a C declaration whose type and name are marked up.
type decl struct {
	Type   string `xml:"type"`
	Name   string `xml:"name"`
	Markup string `xml:",innerxml"`
}

var markup = regexp.MustCompile(`<[^>]*>|\\\s`)

// text returns the declaration as one line of C.
func (d decl) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(d.Markup, ""))), " ")
}

type enum struct {
	Name   string `xml:"name,attr"`
	Value  string `xml:"value,attr"`
	Bitpos string `xml:"bitpos,attr"`
}

type command struct {
	Proto  decl   `xml:"proto"`
	Params []decl `xml:"param"`
}

// A feature is a core version or an extension.
type feature struct {
	Name         string `xml:"name,attr"`
	Number       string `xml:"number,attr"`
	Revision     string `xml:"revision,attr"`
	Experimental bool   `xml:"experimental,attr"`
	Requires     []struct {
		Comment  string `xml:"comment,attr"`
		Enums    []enum `xml:"enum"`
		Commands []enum `xml:"command"`
	} `xml:"require"`
}

func parse(data []byte) (*registry, error) {
	r := new(registry)
	if err := xml.Unmarshal(data, r); err != nil {
		return nil, err
	}
	if len(r.Commands) == 0 {
		return nil, errors.New("not an OpenCL API registry: it has no commands")
	}
	return r, nil
}

// commandsOf returns the commands that f adds, in its order.
func (r *registry) commandsOf(f feature) []command {
	var list []command
	for _, req := range f.Requires {
		for _, ref := range req.Commands {
			for _, c := range r.Commands {
				if c.Proto.Name == ref.Name {
					list = append(list, c)
				}
			}
		}
	}
	return list
}
